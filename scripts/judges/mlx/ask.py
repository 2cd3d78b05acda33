"""Asks mlx-lm what it loads, caches and accepts. MLX is lazy, so full-size models are built and run as shapes alone."""

import argparse
import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any
from unittest.mock import patch

import mlx.core as mx
import mlx_lm.models
from mlx.utils import tree_flatten
from mlx_lm.generate import maybe_quantize_kv_cache
from mlx_lm.models.cache import ArraysCache, make_prompt_cache
from mlx_lm.utils import MODEL_REMAPPING, _get_classes, quantize_model
from transformers import CONFIG_MAPPING, AutoConfig

SHORT = 3  # without a GPU, a recurrent layer takes a prompt token by token
GROUP = 64
# Keys that mlx-lm requires and that change no size.
FILLERS = {
    "rope_theta": 1e4,
    "rope_local_base_freq": 1e4,
    "partial_rotary_factor": 0.5,
    "norm_topk_prob": True,
    "topk_method": "noaux_tc",
    "scoring_func": "sigmoid",
    "rotary_dim": 64,
    "shared_intermediate_size": 0,
}

Json = dict[str, Any]


class Parsed(Exception):
    """Ends a program at its argument parser."""


def parser_of(program: str) -> argparse.ArgumentParser:
    def stop(parser: argparse.ArgumentParser) -> None:
        raise Parsed(parser)

    with patch.object(argparse.ArgumentParser, "parse_args", stop):
        try:
            importlib.import_module(program).main()
        except Parsed as parsed:
            parser: argparse.ArgumentParser = parsed.args[0]
            return parser
    raise RuntimeError(f"{program} parses no arguments.")


def accepts(words: list[str]) -> bool:
    try:
        parser_of(words[0]).parse_args(words[1:])
    except SystemExit:
        return False
    return True


def with_defaults(config: Json) -> Json:
    """A preset leaves out the keys that have their defaults, which mlx-lm wants stated as published configs do."""
    if config["model_type"] not in CONFIG_MAPPING:
        return config
    whole: Json = AutoConfig.for_model(**config).to_dict()
    for part, stated in ((whole, config), (whole.get("text_config") or {}, config.get("text_config") or {})):
        part.update({**FILLERS, "tie_word_embeddings": whole.get("tie_word_embeddings"), **part})
        part.update({key: value for key, value in stated.items() if not key.endswith("_config")})
        part.setdefault("num_experts", part.get("num_local_experts"))
        if (part.get("rope_parameters") or {}).get("rope_type") == "default":
            part.setdefault("rope_scaling", None)
    return whole


def build(config: Json) -> Any:
    model_class, arguments = _get_classes(config)
    model = model_class(arguments.from_dict(config))
    if config.get("tie_word_embeddings") and config["model_type"].startswith("gemma3"):
        getattr(model, "language_model", model).sanitize({})  # it ties its head on finding none among the weights
    model.set_dtype(mx.bfloat16)
    model.eval()
    return model


def weight_bytes(model: Any, bits: int) -> int:
    if bits < 16:
        quantize_model(model, {}, GROUP, bits)
    return sum(array.nbytes for _, array in tree_flatten(model.parameters()))


def cache_bytes(model: Any, tokens: int, bits: int | None) -> int:
    """After a prompt and one new token."""
    cache = make_prompt_cache(model)
    for step in (tokens - 1, 1):
        model(mx.zeros((1, step), dtype=mx.int32), cache=cache)
        maybe_quantize_kv_cache(cache, 0, GROUP, bits)
    return sum(layer.nbytes for layer in cache)


def is_recurrent(cache: Any) -> bool:
    return any(isinstance(layer, ArraysCache) or is_recurrent(getattr(layer, "caches", [])) for layer in cache)


def measure(question: Json) -> Json:
    print(question["id"], file=sys.stderr)
    try:
        config = with_defaults(question["config"])
        model = build(config)
        contexts = [SHORT] if is_recurrent(make_prompt_cache(model)) else question["contexts"]
        answer: Json = {
            "contexts": contexts,
            "cache": [cache_bytes(model, tokens, None) for tokens in contexts],
        }
    except Exception as error:  # noqa: BLE001 - a model may fail in any way, and that is the answer
        return {"failed": str(error)[:100]}
    try:
        answer["quantised"] = cache_bytes(model, contexts[-1], question["cache_bits"])
    except Exception:  # noqa: BLE001
        answer["quantised"] = None
    # Quantising changes the model, so a second quantised format needs another.
    answer["weights"] = [
        weight_bytes(model if at < 2 else build(config), bits) for at, bits in enumerate(question["bits"])
    ]
    return answer


def main() -> None:
    questions = json.loads(Path(sys.argv[1]).read_text())
    modules = Path(mlx_lm.models.__file__).parent.glob("*.py")
    types = [module.stem for module in modules if re.search(r"^class Model\(", module.read_text(), re.MULTILINE)]
    with patch.object(mx, "eval"), patch.object(mx, "async_eval"):
        models = [measure(question) for question in questions["models"]]
    answers = {
        "types": sorted([*types, *MODEL_REMAPPING]),
        "flags": sorted({flag for name in questions["programs"] for flag in parser_of(name)._option_string_actions}),
        "models": models,
        "accepted": [accepts(words) for words in questions["commands"]],
    }
    Path(sys.argv[2]).write_text(json.dumps(answers))


main()
