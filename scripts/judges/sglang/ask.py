"""Answers questions about `sglang serve` on one card. Usage: ask.py QUESTIONS ANSWERS, both JSON files."""

import contextlib
import gc
import importlib
import json
import os
import shlex
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

sys.path += [str(Path(__file__).parent.parent / folder) for folder in ("common", "vllm")]

import no_gpu
from fake_card import CARDS, in_child

Json = dict[str, Any]
LONGEST_CAUSE = 200


def listed() -> list[Json]:
    import server

    actions = [action for action in server.parser()._actions if action.option_strings and action.dest != "help"]
    cache_types = next(action.choices for action in actions if action.dest == "kv_cache_dtype")
    flags = [
        {"flag": [name for name in action.option_strings if not name.startswith("--no-")], "switch": action.nargs == 0}
        for action in actions
    ]
    return [*flags, {"cache_types": list(cache_types)}]


def answer(question: Json, known: set[str]) -> Json:
    """Goes as far as it can, and says at which step it stopped."""
    import server
    from checkpoint import write_checkpoint
    from sglang_keys import with_keys

    words = shlex.split(question["command"], comments=True)
    start = words.index("--model-path")
    os.environ.update(word.split("=", 1) for word in words[:start] if "=" in word)
    found: Json = {}
    step = "parse"
    try:
        server.parser().parse_args(words[start:])
        step = "checkpoint"
        for name, checkpoint in question["checkpoints"].items():
            write_checkpoint(Path(name), with_keys(checkpoint, name), known)
        step = "configure"
        arguments = server.configure(words[start:])
        found |= server.defaults()
        step = "build"
        runner = server.build(arguments)
        found["weight_bytes"] = server.held_bytes(runner)
        step = "divide"
        found |= server.divide(runner, question["pool"])
    except Exception as error:  # noqa: BLE001, since whatever SGLang raises is its answer
        print(question["command"], traceback.format_exc(limit=-4), file=sys.stderr, flush=True)
        found |= {"stopped": step, "cause": " ".join(f"{type(error).__name__}: {error}".split())[:LONGEST_CAUSE]}
    return found


def answer_alone(question: Json, known: set[str]) -> Json:
    """In a child process, since starting fills SGLang's globals. The parent keeps the imports."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        found, modules = in_child(lambda: (answer(question, known), list(sys.modules)))
    for name in modules:
        if name not in sys.modules:
            with contextlib.suppress(Exception):
                importlib.import_module(name)
    gc.freeze()
    return found


def main() -> None:
    asked = json.loads(Path(sys.argv[1]).read_text())
    no_gpu.pretend(CARDS[asked["card"]])
    flags = listed()
    from sglang.srt.models.registry import ModelRegistry

    known = set(ModelRegistry.get_supported_archs())
    gc.freeze()
    servers = [answer_alone(each, known) for each in asked["servers"]]
    Path(sys.argv[2]).write_text(json.dumps({"listed": flags, "servers": servers}))


if __name__ == "__main__":
    main()
