"""What `vllm serve` does before it needs a GPU: it reads its flags, builds the model and plans the cache."""

import functools
import logging.config
import sys
from typing import Any, NamedTuple
from unittest.mock import MagicMock

import torch
from fake_card import OnMeta, in_child
from no_gpu import become_rank
from vllm.config import set_current_vllm_config
from vllm.distributed.parallel_state import get_pp_group
from vllm.engine.arg_utils import AsyncEngineArgs
from vllm.entrypoints.common.cli_args import make_arg_parser, validate_parsed_serve_args
from vllm.model_executor.layers.fused_moe import FusedMoEMethodBase
from vllm.model_executor.model_loader import utils as loader
from vllm.model_executor.model_loader.base_loader import BaseModelLoader
from vllm.platforms import current_platform
from vllm.usage.usage_lib import UsageContext
from vllm.utils import import_utils
from vllm.utils.argparse_utils import FlexibleArgumentParser
from vllm.utils.torch_utils import set_default_torch_dtype
from vllm.v1.attention.backends import utils as backends
from vllm.v1.core import kv_cache_planning as planning
from vllm.v1.core.kv_cache_utils import get_kv_cache_capacity
from vllm.v1.worker import worker_base
from vllm.v1.worker.gpu.attn_utils import get_kv_cache_layer_configs
from vllm.v1.worker.gpu.spec_decode import init_speculator
from vllm.v1.worker.lora_model_runner_mixin import LoRAModelRunnerMixin
from vllm.v1.worker.workspace import init_workspace_manager

Json = dict[str, Any]

sys.modules["humming"] = None  # an optional library of kernels, which asks the driver
import_utils._has_module.cache_clear()

# These change no answer, and took two thirds of the time.
logging.config.dictConfig = lambda _: None
torch.compile = lambda function=None, **_: function or (lambda inner: inner)
loader.record_metadata_for_reloading = lambda _: None


@functools.cache
def parser() -> Any:
    def refuse(message: str) -> None:
        raise ValueError(message)

    made = make_arg_parser(FlexibleArgumentParser())
    made.error = refuse
    return made


def parse(words: list[str]) -> Any:
    arguments = parser().parse_args(words)
    arguments.model = arguments.model_tag or arguments.model
    validate_parsed_serve_args(arguments)
    return arguments


def configure(words: list[str]) -> Any:
    engine = AsyncEngineArgs.from_cli_args(parse([*words, "--skip-tokenizer-init"]))
    return engine.create_engine_config(UsageContext.OPENAI_API_SERVER)


def defaults(config: Any) -> Json:
    return {
        "memory_share": config.cache_config.resolved_gpu_memory_utilization,
        "batch_tokens": config.scheduler_config.max_num_batched_tokens,
        "max_requests": config.scheduler_config.max_num_seqs,
        "takes_lora": config.model_config._model_info.supports_lora,
        "takes_stages": config.model_config._model_info.supports_pp,
    }


def load_shapes(_loader: object, vllm_config: Any, model_config: Any, prefix: str = "") -> Any:
    with set_default_torch_dtype(model_config.dtype):
        return loader.initialize_model(vllm_config, model_config=model_config, prefix=prefix)


def held_bytes(models: list[Any]) -> int:
    """Parameters, buffers and the adapters' slots, each once. A kernel's repacking is not among them."""
    tensors = [tensor for model in models for tensor in (*model.parameters(), *model.buffers())]
    for module in (module for model in models for module in model.modules()):
        for name, slots in vars(module).items():
            if name.endswith(("lora_a_stacked", "lora_b_stacked")):
                tensors += [slots] if isinstance(slots, torch.Tensor) else slots
    storages = {tensor.untyped_storage()._cdata: tensor.untyped_storage().nbytes() for tensor in tensors}
    return sum(storages.values())


class Stage(NamedTuple):
    weight_bytes: int
    layers: Json


def build(config: Any, stage: int) -> Stage:
    """Builds the model, adapters and draft of a pipeline stage's first rank."""
    meta = torch.device("meta")
    BaseModelLoader.load_model = load_shapes
    with set_current_vllm_config(config):
        become_rank(config, stage * config.parallel_config.tensor_parallel_size)
        init_workspace_manager(meta)
        with OnMeta(), meta:
            models = [load_shapes(None, config, config.model_config)]
            if config.lora_config:
                for layer in models[0].modules():  # adapters wrap the experts' kernel, which this step chooses
                    if isinstance(getattr(layer, "quant_method", None), FusedMoEMethodBase):
                        layer.quant_method.process_weights_after_loading(layer)
                LoRAModelRunnerMixin().load_lora_model(models[0], config, meta)
            draft = config.speculative_config
            if draft and not draft.method.startswith("ngram") and get_pp_group().is_last_rank:
                speculator = init_speculator(config, meta, MagicMock())
                speculator.load_model(models[0])
                models.append(speculator.model)
        current_platform.update_block_size_for_backend(config)
        layers = get_kv_cache_layer_configs(config)
    return Stage(held_bytes(models), layers)


def build_stages(config: Any) -> list[Stage]:
    """The last is built in this process, which then has what planning needs."""
    last = config.parallel_config.pipeline_parallel_size - 1
    return [*(in_child(functools.partial(build, config, stage)) for stage in range(last)), build(config, last)]


def plan_cache(config: Any, stages: list[Stage], pool: int) -> Json:
    """As EngineCore does it, with the same pool on every rank."""
    each = config.parallel_config.tensor_parallel_size
    layers = [stage.layers for stage in stages for _ in range(each)]
    with set_current_vllm_config(config):
        layouts = worker_base.WorkerBase.get_supported_kv_cache_layouts(type("Worker", (), {"vllm_config": config}))
        backends.resolve_kv_cache_layout(config, [layouts], [layer for rank in layers for layer in rank.values()])
        groups = planning.get_global_kv_cache_groups(config, layers)
        cache, _ = planning.plan_kv_cache(config, layers, [pool] * len(layers), groups)
        cacheable = [group.block_size for group in groups if group.prefix_cacheable]
        config.cache_config.block_size = min(cacheable or [group.block_size for group in groups])
        tokens, _ = get_kv_cache_capacity(config, cache)
        blocks = [group.max_allocated_blocks_per_request(config) for group in groups]
    described = [
        f"{group.manager_cls.__name__.removesuffix('Manager')} {len(group.layer_names)} layers, "
        f"{group.page_size_bytes} B for {group.block_size} tokens, {count} blocks"
        for group, count in zip(groups, blocks, strict=True)
    ]
    return {
        "block_bytes": max(stage.bytes_per_block for stage in cache.pipeline_stages),
        "request_blocks": sum(blocks),
        "tokens": tokens,
        "groups": [f"{described.count(group)} x {group}" for group in dict.fromkeys(described)],
    }
