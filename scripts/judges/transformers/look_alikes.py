"""Families whose code comes with the checkpoint, each restated as a transformers model with the same tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]

SHAPE = {
    "vocab_size",
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "head_dim",
    "tie_word_embeddings",
}
WEIGHTS = ("text", "all")


class LookAlike(NamedTuple):
    config: Json
    unlike: tuple[str, ...] = ()  # the figures that it does not share


def restated(model_type: str, config: Json, unlike: tuple[str, ...] = (), **changes: Any) -> LookAlike:
    shape = {key: value for key, value in config.items() if key in SHAPE}
    return LookAlike({**shape, "model_type": model_type, "pad_token_id": 0, **changes}, unlike)


def renamed(model_type: str, config: Json, unlike: tuple[str, ...] = (), **changes: Any) -> LookAlike:
    return LookAlike({**config, "model_type": model_type, **changes}, unlike)


def chatglm(config: Json) -> LookAlike:
    heads = config["multi_query_group_num" if config["multi_query_attention"] else "num_attention_heads"]
    return restated(
        "glm",
        config,
        num_hidden_layers=config["num_layers"],
        num_key_value_heads=heads,
        head_dim=config["kv_channels"],
        intermediate_size=config["ffn_hidden_size"],
        vocab_size=config["padded_vocab_size"],
        attention_bias=config["add_qkv_bias"],
    )


def bailing_moe(config: Json) -> LookAlike:
    return restated(
        "glm4_moe",
        config,
        n_routed_experts=config["num_experts"],
        num_experts_per_tok=1,
        n_shared_experts=config["num_shared_experts"],
        use_qk_norm=config["use_qk_norm"],
        moe_intermediate_size=config["moe_intermediate_size"],
        first_k_dense_replace=config["first_k_dense_replace"],
    )


def lightning(config: Json, is_full: Callable[[int], bool]) -> list[str]:
    return ["full_attention" if is_full(layer) else "linear_attention" for layer in range(config["num_hidden_layers"])]


def bailing_moe_linear(config: Json) -> LookAlike:
    period = config["layer_group_size"]
    grouped = config["num_hidden_layers"] // period * period
    layer_types = lightning(config, lambda layer: layer % period == period - 1 or layer >= grouped)
    return restated("minimax", config, WEIGHTS, layer_types=layer_types)


def inner(key: str, unlike: tuple[str, ...] = ("all",)) -> Callable[[Json], LookAlike]:
    """A multimodal model of which only the decoder can be built."""
    return lambda config: LookAlike(config[key], unlike)


LOOK_ALIKES: dict[str, Callable[[Json], LookAlike]] = {
    **dict.fromkeys(
        ("baichuan", "internlm2", "internlm3", "minicpm", "telechat3", "xverse"),
        lambda config: restated("llama", config),
    ),
    "bailing_moe": bailing_moe,
    "bailing_moe_linear": bailing_moe_linear,
    "chatglm": chatglm,
    "deepseek_vl_v2": inner("language_config"),
    "exaone": lambda config: restated("llama", config, num_hidden_layers=config["num_layers"]),
    **dict.fromkeys(("fast_vlm", "gemma3n", "perception_lm"), inner("text_config", WEIGHTS)),  # towers need timm
    "hunyuan": lambda config: renamed("hunyuan_v1_moe", config, head_dim=config["attention_head_dim"]),
    "internvl_chat": inner("llm_config"),
    "kimi_k2": lambda config: renamed("deepseek_v3", config),
    "mimo": lambda config: restated("qwen2", config),
    "minicpmv": lambda config: restated("qwen2", config, ("all",)),
    "minimax_m1": lambda config: renamed(
        "minimax", config, layer_types=lightning(config, config["attn_type_list"].__getitem__)
    ),
    "molmo": lambda config: restated("qwen2", config, WEIGHTS),
    "ouro": lambda config: restated(
        "llama", config, WEIGHTS, num_hidden_layers=config["num_hidden_layers"] * config["total_ut_steps"]
    ),
    "phi3small": lambda config: restated("llama", config, WEIGHTS),
    "qwen": lambda config: restated(
        "qwen2",
        config,
        intermediate_size=config["intermediate_size"] // 2,
        num_key_value_heads=config["num_attention_heads"],
    ),
    "step3p5": lambda config: LookAlike({"model_type": "step3p7", "text_config": config}, ("all",)),
}


def look_alike(config: Json) -> LookAlike | None:
    restate = LOOK_ALIKES.get(config["model_type"])
    return restate(config) if restate else None
