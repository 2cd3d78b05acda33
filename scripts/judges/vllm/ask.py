"""Answers questions about `vllm serve` on one card. Usage: ask.py QUESTIONS ANSWERS, both JSON files."""

import argparse
import contextlib
import dataclasses
import gc
import importlib
import json
import os
import shlex
import sys
import tempfile
import typing
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parent.parent / "common"))

import no_gpu  # first, since it sets the variables that PyTorch reads
from fake_card import CARDS, in_child
from put_back import put_back

Json = dict[str, Any]
LONGEST_CAUSE = 200


def flags() -> list[Json]:
    """With the fields of the JSON flags that kvcalc looks into."""
    import server
    from vllm.config import AttentionConfig, CompilationConfig, SpeculativeConfig

    listed = [
        {"flag": [name for name in action.option_strings if not name.startswith("--no-")], "switch": action.nargs == 0}
        for action in server.parser()._actions
        if action.option_strings and not isinstance(action, argparse._HelpAction)
    ]
    objects = {"attention": AttentionConfig, "compilation": CompilationConfig, "speculative": SpeculativeConfig}
    for name, config in objects.items():
        fields = [field.name for field in dataclasses.fields(config) if field.init]
        listed += [{"flag": [f"--{name}-config.{field}"], "switch": False} for field in fields]
    return listed


def cache_types() -> list[str]:
    from vllm.config.cache import CacheDType

    return list(typing.get_args(CacheDType))


def answer(question: Json) -> Json:
    """Goes as far as it can, and says at which step it stopped."""
    import server
    from checkpoint import write_checkpoint
    from vllm.model_executor.models import ModelRegistry

    words = shlex.split(question["command"], comments=True)
    start = words.index("serve")
    os.environ.update(word.split("=", 1) for word in words[:start] if "=" in word)
    words = words[start + 1 :]
    found: Json = {}
    step = "parse"
    try:
        server.parse(words)
        step = "checkpoint"
        for name, checkpoint in question["checkpoints"].items():
            write_checkpoint(Path(name), put_back(checkpoint, name), ModelRegistry.get_supported_archs())
        step = "configure"
        config = server.configure(words)
        found |= server.defaults(config)
        step = "build"
        stages = server.build_stages(config)
        found["weight_bytes"] = [stage.weight_bytes for stage in stages]
        step = "plan"
        found |= server.plan_cache(config, stages, question["pool"])
    except Exception as error:  # noqa: BLE001, since whatever vLLM raises is its answer
        found |= {"stopped": step, "cause": " ".join(f"{type(error).__name__}: {error}".split())[:LONGEST_CAUSE]}
    return found


def answer_alone(question: Json) -> Json:
    """In a child process, since building a model fills vLLM's globals. The parent keeps the imports."""
    from checkpoint import architecture_of
    from vllm.model_executor.models import ModelRegistry

    for name, checkpoint in question["checkpoints"].items():
        with contextlib.suppress(ValueError):  # the child says so
            ModelRegistry._try_load_model_cls(
                architecture_of(put_back(checkpoint, name), ModelRegistry.get_supported_archs())
            )
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        found, modules = in_child(lambda: (answer(question), list(sys.modules)))
    for name in modules:
        if name not in sys.modules:
            with contextlib.suppress(Exception):  # some only import while a model is built
                importlib.import_module(name)
    print(question["command"], json.dumps(found), file=sys.stderr, flush=True)
    return found


def main() -> None:
    asked = json.loads(Path(sys.argv[1]).read_text())
    no_gpu.pretend(CARDS[asked["card"]])
    listed = {"flags": flags(), "cache_types": cache_types()}
    Path(sys.argv[2]).write_text(json.dumps({**listed, "servers": [answer_alone(each) for each in asked["servers"]]}))


if __name__ == "__main__":
    main()
