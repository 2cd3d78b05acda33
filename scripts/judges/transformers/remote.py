"""Draws configs for families whose code comes with the checkpoint, which the judge measures through a look-alike."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from look_alikes import SHAPE, Json

EXPERTS = {"moe_intermediate_size": 96, "num_experts_per_tok": 2, "first_k_dense_replace": 1}


def wrapping(key: str, decoder: Json) -> Json:
    """Moves the shape into a nested decoder."""
    return dict.fromkeys(SHAPE) | {
        key: decoder
        | {
            "hidden_size": 256,
            "num_attention_heads": 8,
            "vocab_size": 5000,
            "num_key_value_heads": 8,
            "num_hidden_layers": 3,
        }
    }


# What each adds to Llama's keys, given the number of layers. None removes a key.
REMOTE: dict[str, Callable[[Random, int], Json]] = {
    "baichuan": lambda random, layers: {"num_key_value_heads": None},
    "internlm2": lambda random, layers: {"bias": False},
    "minicpm": lambda random, layers: {},
    "mimo": lambda random, layers: {"num_nextn_predict_layers": 1},
    "molmo": lambda random, layers: {},
    "phi3small": lambda random, layers: {"ff_intermediate_size": 512},
    "ouro": lambda random, layers: {"total_ut_steps": random.choice([2, 4])},
    "exaone": lambda random, layers: {"num_hidden_layers": None, "num_layers": layers},
    "qwen": lambda random, layers: {"num_key_value_heads": None},
    "internlm3": lambda random, layers: {"head_dim": 96, "qkv_bias": False, "bias": False},
    "telechat3": lambda random, layers: {"head_dim": 64},
    "xverse": lambda random, layers: {"num_key_value_heads": None},
    "minicpmv": lambda random, layers: {},
    "internvl_chat": lambda random, layers: wrapping("llm_config", {"model_type": "qwen2"}),
    "deepseek_vl_v2": lambda random, layers: wrapping("language_config", EXPERTS | {"model_type": "deepseek_v2"}),
    "bailing_moe_linear": lambda random, layers: EXPERTS | {"num_experts": 8, "layer_group_size": 3},
    "hunyuan": lambda random, layers: {"attention_head_dim": 64, "num_experts": 8, "moe_topk": [2] * layers},
    "kimi_k2": lambda random, layers: (
        EXPERTS
        | {
            "num_key_value_heads": 8,
            "n_routed_experts": 16,
            "n_group": 1,
            "topk_group": 1,
            "kv_lora_rank": 96,
            "q_lora_rank": 64,
        }
    ),
    "bailing_moe": lambda random, layers: EXPERTS | {"num_experts": 8, "num_shared_experts": 1, "use_qk_norm": True},
    "minimax_m1": lambda random, layers: {"attn_type_list": [index % 3 // 2 for index in range(layers)]},
    "chatglm": lambda random, layers: {
        "num_hidden_layers": None,
        "num_key_value_heads": None,
        "intermediate_size": None,
        "num_layers": layers,
        "multi_query_attention": random.random() < 0.7,
        "multi_query_group_num": 2,
        "kv_channels": 64,
        "ffn_hidden_size": 704,
        "padded_vocab_size": 4096,
        "add_qkv_bias": True,
    },
}


def draw_remote(random: Random, model_type: str) -> Json:
    layers = random.randint(3, 6)
    config = {
        "model_type": model_type,
        "num_hidden_layers": layers,
        "hidden_size": random.choice([256, 384, 512]),
        "num_attention_heads": 8,
        "num_key_value_heads": random.choice([1, 2, 4]),
        "intermediate_size": 64 * random.randint(3, 30),
        "vocab_size": random.randint(3000, 9000),
        "tie_word_embeddings": random.random() < 0.5,
    }
    config |= REMOTE[model_type](random, layers)
    return {key: value for key, value in config.items() if value is not None}
