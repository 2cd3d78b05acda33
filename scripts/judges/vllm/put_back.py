"""Keys that a preset leaves out, since they change no size, and that a model's class reads all the same."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


DEEPSEEK_V41: Json = {
    "candidate_block_size": 8,
    "candidate_source_layer_id": 20,
    "candidate_topk_blocks": 2048,
    "compress_rope_theta": 160000,
    "engram_layer_ids": [],  # their hashes need the tokenizer, and their tables stay on the host
    "hc_eps": 1e-6,
    "hc_sinkhorn_iters": 20,
    "hidden_act": "silu",
    "n_shared_experts": 1,
    "norm_topk_prob": True,
    "qk_rope_head_dim": 64,
    "rms_norm_eps": 1e-6,
    "rope_parameters": {"rope_type": "yarn", "factor": 16, "original_max_position_embeddings": 65536},
    "rope_theta": 10000,
    "swiglu_limit": 10.0,
}


def kimi_linear(config: Json) -> Json:
    linear = config["linear_attn_config"]
    rest = [layer for layer in range(1, config["num_hidden_layers"] + 1) if layer not in linear["full_attn_layers"]]
    return {"linear_attn_config": {**linear, "kda_layers": rest}, "mla_use_nope": True}


def mimo(config: Json) -> Json:
    layers = range(config["num_hidden_layers"])
    return {
        "hybrid_layer_pattern": [int(layer != 0 and layer % 6 != 5) for layer in layers],
        "moe_layer_freq": [int(layer != 0) for layer in layers],
        "sliding_window_size": config["sliding_window"],
        "layernorm_epsilon": 1e-5,
    }


def step(config: Json) -> Json:
    other = {"attention_type": "sliding_attention", "num_attention_groups": 8, "head_dim": 128}
    return {
        "attention_other_setting": other | config["attention_other_setting"],
        "moe_layers_enum": ",".join(map(str, range(3, config["num_hidden_layers"]))),
        "use_moe_router_bias": True,
        "need_fp32_gate": True,
        "norm_expert_weight": True,
        "use_head_wise_attn_gate": True,
        "moe_router_activation": "sigmoid",
    }


BY_TYPE: dict[str, Callable[[Json], Json]] = {
    "deepseek_v2": lambda _: {"n_group": 1, "topk_group": 1},
    "deepseek_v41_text": lambda _: DEEPSEEK_V41,
    "glm5_next_text": lambda _: {
        "mhc": True,
        "mla_use_nope": True,
        "indexer_rope_interleave": True,
        "scoring_func": "sigmoid",
        "topk_method": "noaux_tc",
    },
    "hy_v3": lambda config: {"expert_hidden_dim": config["moe_intermediate_size"], "route_norm": True, "qk_norm": True},
    "kimi_k2": lambda _: {"architectures": ["DeepseekV3ForCausalLM"]},
    "kimi_linear": kimi_linear,
    "lfm2": lambda config: {"conv_dim": config["hidden_size"], "block_dim": config["hidden_size"]},
    "mimo_v2_flash": mimo,
    "minimax_m2": lambda _: {"rotary_dim": 64, "scoring_func": "sigmoid", "use_routing_bias": True},
    "minimax_m3": lambda _: {"architectures": ["MiniMaxM3SparseForCausalLM"]},
    "minimax_m3_vl": lambda _: {"architectures": ["MiniMaxM3SparseForConditionalGeneration"]},
    "qwen3_vl_moe_text": lambda _: {"norm_topk_prob": True},
    "qwen4_exp": lambda config: {"vision_config": config["vision_config"] | {"deepstack_visual_indexes": []}},
    "qwen4_exp_text": lambda _: {
        "indexer_budget": 2048,
        "indexer_compress_ratio": 4,
        "partial_rotary_factor": 0.25,
        "eos_token_id": 0,
        "output_gate_type": "sigmoid",
    },
    "step3p5": step,
}


def draft_class(config: Json, name: str) -> Json:
    classes = {"dspark": "Qwen3DSparkModel", "dflash2": "DFlash2DraftModel", "dflash": "DFlashDraftModel"}
    return next(
        (
            {"architectures": [known], "mask_token_id": 0, "use_sliding_window": "sliding_window" in config}
            for method, known in classes.items()
            if method in name.lower()
        ),
        {},
    )


def put_back(config: Json, name: str = "") -> Json:
    whole = config | BY_TYPE.get(config.get("model_type", ""), lambda _: {})(config) | draft_class(config, name)
    if "text_config" in whole:
        tied = {
            key: part[key] for part in (whole["text_config"], whole) for key in part if key == "tie_word_embeddings"
        }
        whole |= tied | {"text_config": put_back(whole["text_config"]) | tied}
    return whole
