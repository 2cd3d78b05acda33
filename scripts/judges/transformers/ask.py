"""Usage: ask.py QUESTIONS ANSWERS, both JSON files.

The questions are {"rows": the record so far, "skipped": model types}. A row with no "expected" is measured. Each other
model type that transformers generates with gets two rows: its defaults, and a seeded draw.
"""

from __future__ import annotations

import json
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from random import Random

import torch
import transformers
from look_alikes import Json, look_alike
from measure import measure, note_group_sizes
from remote import REMOTE, draw_remote
from shapes import default_config, draw_config
from transformers.models.auto import modeling_auto

ATTEMPTS = 40


def measured(config: Json) -> Json:
    like = look_alike(config)
    return {"config": config, "expected": measure(config)} | ({"through": like.config["model_type"]} if like else {})


def remeasured(config: Json) -> Json:
    try:
        return measured(config)
    except Exception as error:  # noqa: BLE001 (a family may fail in any way, and the record says how)
        return {"config": config, "failure": repr(error)[:200]}


def first_rows(model_type: str) -> list[Json]:
    """Most draws of odd sizes break one of a family's own checks, so it draws until one runs."""
    rows, random = [], Random(model_type)
    if model_type not in REMOTE:
        rows.append(remeasured(default_config(model_type)))
    for _ in range(ATTEMPTS):
        with suppress(Exception):
            rows.append(measured((draw_remote if model_type in REMOTE else draw_config)(random, model_type)))
            break
    return [row for row in rows if "expected" in row] or rows


def main(questions: Path, answers: Path) -> None:
    transformers.logging.set_verbosity_error()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    note_group_sizes()
    asked = json.loads(questions.read_text(encoding="utf-8"))
    rows = [row if "expected" in row else remeasured(row["config"]) for row in asked["rows"]]
    covered = {
        section.get("model_type") for row in rows for section in (row["config"], row["config"].get("text_config") or {})
    }
    wanted = {
        *modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        *REMOTE,
        *modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    }
    for model_type in sorted(wanted - covered - set(asked["skipped"])):
        print(f"Drawing {model_type}", file=sys.stderr)
        rows += first_rows(model_type)
    answers.write_text(json.dumps(sorted(rows, key=lambda row: row["config"]["model_type"])), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
