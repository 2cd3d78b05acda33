"""A preset as a folder that an engine loads. A preset keeps only what changes a size, so the rest is put back."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from transformers.models.auto import modeling_auto

Json = dict[str, Any]
NVFP4_GROUP = 16


def architecture_of(config: Json, known: Collection[str]) -> str:
    model_type = config["model_type"]
    tables = [modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES, modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES]
    stem = re.sub("[_-]", "", model_type).lower()
    spellings = (f"{stem}forconditionalgeneration", f"{stem}forcausallm")
    names: list[str] = [
        *config.get("architectures", []),
        *(table.get(model_type, "") for table in tables),
        *(name for spelling in spellings for name in known if name.replace("_", "").lower() == spelling),
    ]
    for name in names:
        if name in known:
            return name
    raise ValueError(f"No class of the engine's is named after {model_type}")


def spelt_out(pattern: str) -> list[str]:
    """`layers.{0-2,4}.mlp` stands for four modules."""
    found = re.search(r"\{([\d,-]+)\}", pattern)
    if not found:
        return [pattern]
    ranges = [[int(end) for end in part.split("-")] for part in found[1].split(",")]
    return [pattern.replace(found[0], str(index)) for ends in ranges for index in range(ends[0], ends[-1] + 1)]


def whole_quantization(kept: Json) -> Json:
    whole = dict(kept.get("quantization", kept))
    for key, value in whole.items():
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            whole[key] = [name for pattern in value for name in spelt_out(pattern)]
    if "quantized_layers" in whole:
        whole["quantized_layers"] = {
            name: how for key, how in whole["quantized_layers"].items() for name in spelt_out(key)
        }
    if "quant_algo" in whole:
        return {"quant_method": "modelopt", "group_size": 16, **whole}
    if "config_groups" in whole:
        for group in whole["config_groups"].values():
            weights = group["weights"]
            strategy = "block" if "block_structure" in weights else "group" if "group_size" in weights else "channel"
            if weights.get("type") == "float" and weights.get("group_size") == NVFP4_GROUP:
                strategy = weights["strategy"] = "tensor_group"
                group["input_activations"] = {"symmetric": True, "dynamic": "local", **weights}
            elif weights.get("type") == "float" and strategy == "channel":
                group["input_activations"] = {"num_bits": 8, "type": "float", "strategy": "token", "dynamic": True}
            group["weights"] = {
                "num_bits": 8,
                "type": "int",
                "symmetric": True,
                "strategy": strategy,
                **group["weights"],
            }
        is_float = all(group["weights"]["type"] == "float" for group in whole["config_groups"].values())
        return {
            "quant_method": "compressed-tensors",
            "format": "float-quantized" if is_float else "pack-quantized",
            **whole,
        }
    usual: dict[str, Json] = {
        "fp8": {"activation_scheme": "dynamic"},
        "awq": {"bits": 4, "group_size": 128, "zero_point": True, "version": "gemm"},
        "gptq": {"bits": 4, "group_size": 128, "sym": True, "desc_act": False},
    }
    return {**usual.get(whole["quant_method"], {}), **whole}


def write_checkpoint(folder: Path, config: Json, known: Collection[str]) -> None:
    whole = {"torch_dtype": "bfloat16", **config, "architectures": [architecture_of(config, known)]}
    for section in (whole, whole.get("text_config", {})):
        if "quantization_config" in section:
            section["quantization_config"] = whole_quantization(section["quantization_config"])
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(whole))
