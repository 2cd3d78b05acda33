"""Draws a random config for one transformers model type: odd sizes, keys left out, flags flipped."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from random import Random
from typing import Any

import transformers
from look_alikes import Json

LEAVE_OUT = 0.25
# Flags that choose a kernel, a task or a training aid, or turn a decoder into something else.
FIXED_FLAGS = re.compile(
    r"use_cache|return_|output_|is_encoder|is_decoder|cross_attention|kernels|mambapy|associative|mem_eff"
    r"|bidirectional|prefix_lm|remove_final|slow_but|always_select|norm_topk"
)
# Keys that a config class takes without declaring them.
UNDECLARED: dict[str, str] = {
    "cohere2|gemma3_text": "sliding_window_pattern",
    "qwen3_next|qwen3_5.*text|qwen4_exp_text": "full_attention_interval",
    "gemma4.*text": "global_head_dim num_global_key_value_heads",
    "axk2|cohere2_moe|kimi_linear": "first_k_dense_replace",
    "glm_moe_dsa|glm5_next_text": "index_topk_freq index_skip_topk_offset",
    "qwen2|qwen2_moe|qwen3_moe|phi3|glm4_moe|granite|olmo2|olmo3|smollm3|starcoder2|exaone4|cohere": "head_dim",
    "lfm2": "block_ff_dim",
    "nemotron_h": "hybrid_override_pattern",
    "deepseek_v4": "compress_ratios",
    "step3p5": "num_nextn_predict_layers",
}
# What a family needs before transformers will build it.
REQUIRED: dict[str, Json] = {
    "dbrx": {
        "attn_config": {"kv_n_heads": 2, "rope_theta": 1e4, "clip_qkv": 8},
        "ffn_config": {"ffn_hidden_size": 352, "moe_num_experts": 6, "moe_top_k": 2},
    },
    "qwen4_exp_text": {
        "indexer_n_heads": 4,
        "indexer_kv_heads": 1,
        "indexer_head_dim": 128,
        "indexer_budget": 64,
        "indexer_compress_ratio": 4,
        "ple_layer_ids": [1],
        "ngram_vocab_size_base": 5000,
        "eos_token_id": 1,
    },
    "cohere_compass_text|laguna": {
        "rope_parameters": {
            kind: {"rope_type": "default", "rope_theta": 1e4} for kind in ("full_attention", "sliding_attention")
        }
    },
    "glm5_next_text": {"qk_rope_head_dim": 0, "indexer_types": None, "index_topk_freq": 1},
    "bert|roberta|electra": {"is_decoder": True},
    "kolibri1_1": {
        "layer_types": ["indexed_attention", "sliding_attention", "indexed_attention"] * 2,
        "num_hidden_layers": 6,
        "mlp_only_layers": [1],
        "kv_source_layers": [0, 1, 0, 3, 4, 3],
    },
    "mistral_large4_text": {
        "num_hidden_layers": 4,
        "kv_source_layers": [0, 0, 2, 2],
        "no_rope_layers": [1, 1, 0, 0],
        "indexer_types": ["full", "full", "full", "shared"],
    },
    "dory": {"n_input_layers": 1, "n_output_layers": 1},
    "inkling2_loop_text": {"loop_layer_index_start": 1, "loop_layer_index_end": 3, "n_layers_per_attn_res_block": 1},
    "chameleon|emu3": {"vocabulary_map": {"<image>": 1}},
    "hunyuan_vl_text": {
        "head_dim": 64,
        "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [8, 8, 8, 8]},
    },
    "mpt": {"expansion_ratio": 4},
    "granite4_vision": {"deepstack_layer_map": [[-1, 0]], "downsample_rate": "1/2"},
}
LAYER_TYPES: dict[str, list[str]] = {
    "lfm2.*": ["conv", "full_attention"],
    "granitemoehybrid": ["mamba", "attention"],
    "zaya|inkling.*_text": ["hybrid", "hybrid_sliding"],
    "laguna|mellum|ministral|qwen2|qwen3|qwen2_moe|smollm3|dots1|step3p5|qwen2.*vl_text": [
        "full_attention",
        "sliding_attention",
    ],
    "minimax_m3_vl_text": ["full_attention", "minimax_m3_sparse"],
}


def lookup(table: dict[str, Any], model_type: str) -> list[Any]:
    return [value for pattern, value in table.items() if re.fullmatch(pattern, model_type)]


def rules(random: Random, default: Any, layer_types: list[str]) -> dict[str, Callable[[], Any]]:
    """Key patterns and how to draw their values. The first match wins, and sizes agree with each other."""
    pick = random.choice
    layers, kv_heads, width = random.randint(3, 9), pick([1, 2, 4]), pick([32, 64, 96, 128])
    heads = kv_heads * pick([1, 2, 4]) * (2 if kv_heads == 1 else 1)
    hidden = heads * width
    if hasattr(default, "kv_lora_rank"):
        kv_heads = heads
    state_heads, experts = pick([4, 8]), pick([8, 16, 32])

    def each(values: list[Any]) -> list[Any]:
        return [pick(values) for _ in range(layers)]

    def some() -> list[int]:
        return sorted(random.sample(range(layers), random.randint(1, layers - 1)))

    return {
        r"num_hidden_layers|n_layers?|num_layers|num_blocks|depth": lambda: layers,
        r"hidden_size|n_embd|d_model|embed(ding)?_dim": lambda: hidden,
        r"(swa_)?(num_)?attention_heads|n_heads?|num_heads": lambda: heads,
        r"(swa_)?num_key_value_heads|num_kv_heads": lambda: pick([kv_heads] * 7 + [None]),
        r"num_global_key_value_heads": lambda: pick([1, 2, None]),
        r"(global_|swa_)?head_dim|kv_channels": lambda: pick([width, width, 64, 128]),
        r"qk_rope_head_dim|rotary_dim": lambda: pick([16, 32]),
        r"(v|qk_nope|index|linear|linear_key|linear_value|mamba)_head_dim": lambda: pick([64, 128]),
        r"q_lora_rank": lambda: pick([96, 192, 192, None]),
        r".*_rank(?<!time_step_rank)|hc_lowrank|hidden_size_per_layer_input|moe_latent_size": lambda: pick([32, 48]),
        r"(?!original).*(intermediate_size.*|ffn_hidden_size|ffn_dim|ff_dim|n_inner|dff|expert_dim)": lambda: (
            32 * random.randint(3, 60)
        ),
        r"vocab_size(_per_layer_input)?": lambda: random.randint(3000, 9000),
        r"max_position_embeddings|n_positions|max_seq_len": lambda: pick([2048, 8192, 40960]),
        r"sliding_window": lambda: pick([128, 1000, 4096, 9000, None]),
        r"(sliding_|attention_)?window_size|attention_chunk_size|local_attention": lambda: pick([128, 1000, 8192]),
        r"max_window_layers|first_k_dense_replace|num_dense_layers|moe_layer_start_index": lambda: random.randint(0, 3),
        r"num_kv_shared_layers|.*_offset|num_nextn_predict_layers": lambda: pick([0, 1]),
        r".*_pattern(?<!override_pattern)(?<!sparsity_pattern)|.*_interval|.*_period|.*_step|.*every_n_layers"
        r"|index_topk_freq": lambda: pick([2, 3]),
        r"(moe_)?num(_local)?_experts|n_routed_experts": lambda: experts,
        r"num_experts_per_tok|moe_k|moe_topk|top_k_experts|num_mem_blocks": lambda: pick([1, 2]),
        r".*_shared_experts|n_groups|mamba_n_?groups": lambda: pick([1, 2]),
        r"n_group|topk_group": lambda: 1,
        r"mamba_n_heads|n_mamba_heads|mamba_num_heads|linear_num_(value_)?heads|index_n_heads": lambda: state_heads,
        r"linear_num_key_heads": lambda: pick([2, 4]),
        r".*state_size|mamba_d_state": lambda: pick([16, 48, 64]),
        r".*conv_kernel.*|mamba_d_conv|conv_L_cache|conv1d_width|cca_time.|(mamba_)?expand|hc_mult|hc_count": lambda: (
            pick([2, 3, 4])
        ),
        r"mamba_d_ssm|lru_width|word_embed_proj_dim|out_hidden_size": lambda: pick([256, 512]),
        r"layer_types|layers_block_type": lambda: each(layer_types),
        r"mlp_layer_types": lambda: each(["dense", "sparse"]),
        r"indexer_types": lambda: ["full", *each(["full", "shared"])[1:]],
        r"num_attention_heads_per_layer": lambda: each([heads, 2 * heads]),
        r"no_rope_layers": lambda: each([0, 1]),
        r"compress_ratios": lambda: each([0, 4, 128]),
        r"hybrid_override_pattern": lambda: "".join(each(list("M*E-"))),
        r"attention_types": lambda: [[each(["global", "local"]), 1]],
        r"attn_layer_indices|full_attn_idxs|mlp_only_layers|moe_layers|cross_attention_layers|local_layer_ids": some,
    }


def draw_section(random: Random, config_class: Any) -> Json:
    """The keys of one config class, without its nested configs."""
    model_type, default = config_class.model_type, config_class()
    layer_types = next(iter(lookup(LAYER_TYPES, model_type)), None) or sorted(
        set(getattr(default, "layer_types", None) or ["full_attention"])
    )
    draws = rules(random, default, layer_types)
    keys = {field.name: field.default for field in dataclasses.fields(config_class)}
    keys |= {key: None for words in lookup(UNDECLARED, model_type) for key in words.split()}
    config: Json = {"model_type": model_type}
    for key, value in keys.items():
        rule = next((rule for pattern, rule in draws.items() if re.fullmatch(pattern, key)), None)
        # Leaving out a key that the others must agree with mostly gives a config that cannot be built.
        basic = re.fullmatch(r".*(hidden_layers|layers?|blocks|attention_heads|heads?)|hidden_size|n_embd|d_model", key)
        chance = 0.5 if re.search("types?$|_layers$|_ids$", key) and value is None else 0.05 if basic else LEAVE_OUT
        if key == "pad_token_id":
            config[key] = 0
        elif random.random() < chance:
            continue
        elif isinstance(value, bool):
            if not FIXED_FLAGS.search(key):
                config[key] = random.random() < 0.5
        elif rule:
            config[key] = rule()
    for required in lookup(REQUIRED, model_type):
        config |= required
    if model_type == "mamba2":
        config["head_dim"] = config.get("hidden_size", 4096) * config.get("expand", 2) // config.get("num_heads", 128)
    return config


def nested_classes(model_type: str) -> dict[str, Any]:
    """The config classes of a multimodal wrapper's text model and towers."""
    default = transformers.CONFIG_MAPPING[model_type]()
    sections = {name: getattr(default, name, None) for name in ("text_config", "vision_config", "audio_config")}
    return {
        name: type(section) for name, section in sections.items() if isinstance(section, transformers.PreTrainedConfig)
    }


def default_config(model_type: str) -> Json:
    nested = {name: {"model_type": section.model_type} for name, section in nested_classes(model_type).items()}
    return {"model_type": model_type, **nested}


def draw_config(random: Random, model_type: str) -> Json:
    nested = {name: draw_section(random, section) for name, section in nested_classes(model_type).items()}
    return draw_section(random, transformers.CONFIG_MAPPING[model_type]) | nested
