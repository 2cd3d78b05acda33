"""Builds a model in transformers with no weights, runs a short prompt, and counts its parameters and its cache.

The counts are of what a serving engine holds, which in places is less than transformers keeps: a latent is not
expanded, shared heads are not repeated, a window holds min(context, window) tokens, and a convolution kernel - 1 inputs.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
import transformers
from look_alikes import Json, look_alike
from torch.utils._python_dispatch import TorchDispatchMode
from transformers.cache_utils import DynamicCompressedLayer
from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

CONTEXTS = (1, 4096, 32768, 131072)
INDEXER_CONTEXT = 32768
PROMPT_TOKENS = 5


class Entries(NamedTuple):
    """Something that grows with the context."""

    width: int
    tokens_each: int = 1
    most: int | None = None

    def at(self, context: int) -> int:
        return self.width * min(context // self.tokens_each, self.most or context)


class WithoutValues(TorchDispatchMode):  # type: ignore[misc]
    """Meta tensors have shapes and no values. Where code asks for a value, all are taken to be zero."""

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        first = args[0] if args else None
        if torch.is_tensor(first) and first.is_meta:
            if operation is torch.ops.aten.nonzero.default:
                return torch.empty(0, first.dim(), dtype=torch.long, device="meta")
            if operation is torch.ops.aten._local_scalar_dense.default:
                return torch.zeros((), dtype=first.dtype).item()
        return operation(*args, **(kwargs or {}))


def note_group_sizes() -> None:
    """A compressed cache is told how many tokens make an entry, but does not keep the number."""
    update = DynamicCompressedLayer.update_compressed_states

    def noting(
        layer: Any,
        states: Any,
        mask: Any,
        length: int,
        group_size: int = 1,
        name: str = "indexer",
        *more: Any,
        **named: Any,
    ) -> Any:
        vars(layer).setdefault("group_sizes", {})[name] = group_size
        return update(layer, states, mask, length, group_size, name, *more, **named)

    DynamicCompressedLayer.update_compressed_states = noting


def build(config: Json) -> Any:
    settings = transformers.CONFIG_MAPPING[config["model_type"]].from_dict(copy.deepcopy(config))
    sees = config["model_type"] in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    factory = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    with torch.device("meta"):
        return factory.from_config(settings, attn_implementation="eager", dtype=torch.bfloat16).eval()


def tensors_in(held: Any) -> Iterator[Any]:
    if torch.is_tensor(held):
        yield held
    elif isinstance(held, dict | list | tuple):
        for item in held.values() if isinstance(held, dict) else held:
            yield from tensors_in(item)


def elements(held: Any) -> int:
    return sum(tensor.numel() for tensor in tensors_in(held))


def attention_entries(layer: Any, index: int, settings: Any, latent_width: int | None) -> Entries:
    keys, values = getattr(layer, "keys", None), getattr(layer, "values", None)
    if not elements(keys):
        return Entries(0)
    tokens = keys.shape[-2]
    width = latent_width or elements([keys, values]) // tokens
    window = getattr(layer, "sliding_window", None)
    if settings.model_type == "deepseek_v4":  # its keys are its values
        width = elements(keys) // tokens
    if settings.model_type == "falcon" and settings.new_decoder_architecture:  # cached after they are repeated
        width = width // keys.shape[1] * settings.num_kv_heads
    if settings.model_type == "gpt_neo" and settings.attention_layers[index] == "local":  # masked, but never dropped
        window = settings.window_size
    return Entries(width, most=window)


def state_elements(layer: Any, model_type: str) -> int:
    total = elements(getattr(layer, "recurrent_states", None))
    for slot, inputs in getattr(layer, "conv_states", {}).items():
        if inputs is not None and inputs.is_floating_point():
            # A slot has room for the current input too, but for ZAYA's and those of Qwen's n-gram layers.
            past_only = model_type == "zaya" or (model_type.startswith("qwen4") and slot > 0)
            total += (inputs if past_only else inputs[..., 1:]).numel()
    return total


def measure_cache(decoder: Any, settings: Any) -> Json:
    prompt = torch.zeros(1, PROMPT_TOKENS, dtype=torch.long, device="meta")
    # This one makes no cache unless it is given one.
    given = {"past_key_values": transformers.DynamicCache()} if settings.model_type == "granite4_vision_text" else {}
    with torch.no_grad(), WithoutValues():
        output = decoder(input_ids=prompt, use_cache=True, **given)
    cache = output.get("past_key_values") or output.get("cache_params") or output["state"]
    latents = {
        module.layer_idx: module.kv_a_proj_with_mqa.out_features
        for module in decoder.modules()
        if getattr(module, "kv_a_proj_with_mqa", None)
    }

    attention: list[Entries] = []
    indexers: list[Entries] = []
    # RWKV, MiniMax and xLSTM keep their states outside the cache's layers.
    state = elements([cache, getattr(cache, "linear_cache", None), getattr(cache, "rnn_state", None)])
    for index, layer in enumerate(getattr(cache, "layers", [])):
        attention.append(attention_entries(layer, index, settings, latents.get(index)))
        state += state_elements(layer, settings.model_type)
        for name, tokens_each in getattr(layer, "group_sizes", {}).items():
            entries = Entries(layer.compressed_states[name].shape[2:].numel(), tokens_each)
            (indexers if name == "indexer" else attention).append(entries)
    return {
        "kv": [sum(entries.at(context) for entries in attention) for context in CONTEXTS],
        "indexer": sum(entries.at(INDEXER_CONTEXT) for entries in indexers),
        # Each engine sizes the working buffers of compressed attention in its own way.
        "state": None if any(entries.tokens_each > 1 for entries in attention) else state,
    }


def parameters(*modules: Any) -> int:
    distinct = {id(tensor): tensor for module in modules if module is not None for tensor in module.parameters()}
    return elements(distinct)


def measure(config: Json) -> Json:
    """The figures that kvcalc must give. One that the judge cannot vouch for is None."""
    like = look_alike(config)
    model = build(like.config if like else config)
    decoder, settings = model.get_decoder(), model.config.get_text_config()
    whole = parameters(model)
    text = whole if settings is model.config else parameters(decoder, model.get_output_embeddings())
    figures = measure_cache(decoder, settings) | {"text": text, "all": whole}
    return figures | dict.fromkeys(like.unlike if like else ())
