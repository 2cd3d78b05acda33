"""Keys that a preset leaves out and that SGLang's own config classes have no default for."""

from typing import Any

from put_back import DEEPSEEK_V41, put_back

Json = dict[str, Any]

ROPE: Json = {"rope_parameters": {"rope_type": "default", "rope_theta": 10000, "partial_rotary_factor": 0.25}}
DELTA_NET: Json = {"full_attention_interval": 4, "partial_rotary_factor": 0.25, "norm_topk_prob": True, **ROPE}
ROUTING: Json = {"topk_method": "noaux_tc", "scoring_func": "sigmoid", "moe_layer_freq": 1}

DEEPSEEK_V4: Json = {
    **ROUTING,
    "num_key_value_heads": 1,
    "scoring_func": "sqrtsoftplus",
    **DEEPSEEK_V41,
    "index_topk": 512,
}

CLASSES = {
    "bailing_hybrid": "BailingMoeV3ForCausalLM",
    "deepseek_v41": "DeepseekV4ForCausalLM",
    "minimax_m3": "MiniMaxM3SparseForCausalLM",
}

BY_TYPE: dict[str, Json] = {
    "deepseek_v2": {**ROUTING, "topk_method": "greedy", "scoring_func": "softmax"},
    "deepseek_v3": ROUTING,
    "deepseek_v32": {**ROUTING, "index_topk": 2048},
    "deepseek_v4": {key: value for key, value in DEEPSEEK_V4.items() if not key.startswith(("candidate", "engram"))},
    "deepseek_v41_text": DEEPSEEK_V4,
    "gemma4_unified_audio": {"output_proj_dims": 640},
    "gemma4_unified_text": {"hidden_size_per_layer_input": 0},
    "gemma4_unified_vision": {
        "model_patch_size": 48,
        "mm_embed_dim": 3840,
        "mm_posemb_size": 1120,
        "output_proj_dims": 3840,
    },
    "glm4_moe_lite": ROUTING,
    "glm_moe_dsa": ROUTING,
    "kimi_k2": ROUTING,
    "qwen3_5_moe_text": DELTA_NET,
    "qwen3_5_text": DELTA_NET,
    "qwen3_next": DELTA_NET,
    "qwen4_exp_text": DELTA_NET,
    "step3p5": {"swiglu_limits": None, "swiglu_limits_shared": None},
}

# By the whole model's type.
VISION: dict[str, Json] = {
    "glm5_next": {"swiglu_limit": 10.0},
    "kimi_k25": {
        "vt_hidden_size": 1152,
        "vt_num_hidden_layers": 27,
        "vt_num_attention_heads": 16,
        "vt_intermediate_size": 4304,
    },
}


def add_missing(config: Json) -> Json:
    model_type = config.get("model_type", "")
    whole = BY_TYPE.get(model_type, {}) | config
    if model_type in CLASSES:
        whole["architectures"] = [CLASSES[model_type]]
    scheme = whole.get("quantization_config", {})
    if "quant_algo" in scheme and not scheme.get("exclude_modules", scheme.get("ignore")):
        whole["quantization_config"] = scheme | {"exclude_modules": ["lm_head"]}
    if model_type in VISION:
        whole["vision_config"] = VISION[model_type] | whole.get("vision_config", {})
    return whole | {
        key: add_missing(whole[key]) for key in ("text_config", "vision_config", "audio_config") if key in whole
    }


def with_keys(config: Json, name: str) -> Json:
    return add_missing(put_back(config, name))
