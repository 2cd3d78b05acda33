"""What `sglang serve` does before it needs a GPU: it reads its flags, builds the model and divides its pool."""

import argparse
import functools
from typing import Any
from unittest.mock import MagicMock

import torch
from fake_card import OnMeta
from no_gpu import Unpinned, join_groups
from sglang.srt import runtime_context as context
from sglang.srt.distributed import bootstrap
from sglang.srt.layers import offloader
from sglang.srt.managers.scheduler import Scheduler
from sglang.srt.mem_cache import kv_cache_configurator
from sglang.srt.model_executor.model_runner import ModelRunner
from sglang.srt.model_loader import loader
from sglang.srt.server_args import ServerArgs
from sglang.srt.speculative.spec_info import SpeculativeAlgorithm

Json = dict[str, Any]
GIB = 1 << 30
UNUSED_PORT = 1


@functools.cache
def parser() -> argparse.ArgumentParser:
    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> Any:
            raise ValueError(message)

    made = Parser()
    ServerArgs.add_cli_args(made)
    return made


def configure(words: list[str]) -> Any:
    more = ["--skip-tokenizer-init", "--load-format", "dummy", "--log-level", "error"]
    arguments = ServerArgs.from_cli_args(parser().parse_args([*words, *more]))
    arguments.resolve_once()
    arguments.check_server_args()
    context.publish(arguments, role="scheduler", ranks=context.SpawnRanks(world_rank=0, dp_rank=0, gpu_id=0))
    return arguments


def defaults() -> Json:
    schedule = context.get_schedule()
    return {
        "memory_share": round(schedule.mem_fraction_static, 4),
        "batch_tokens": schedule.chunked_prefill_size,
        "block_size": schedule.page_size,
        "attention": context.attention_backends()[-1],
    }


def load_shapes(self: Any, *, model_config: Any, **_: object) -> Any:
    with loader.set_default_torch_dtype(model_config.dtype), torch.device("meta"):
        return loader._initialize_model(model_config, self.load_config, self.model_quant_config(model_config))


def build(arguments: Any) -> Any:
    """The steps of Scheduler.__init__ up to the model's loading, on the first rank."""
    loader.DummyModelLoader.load_model = load_shapes
    # These read values or run kernels, and size nothing.
    ModelRunner.maybe_init_expert_location_metadata = lambda _: None
    ModelRunner.maybe_precompile_model_kernels_after_loading = lambda _: None
    offloader.OffloaderV1.maybe_offload_to_cpu = lambda _, module: module
    join_groups()
    scheduler = Scheduler.__new__(Scheduler)
    scheduler.server_args, scheduler.nccl_port, scheduler._sampling_barrier = arguments, UNUSED_PORT, MagicMock()
    scheduler.spec_algorithm = SpeculativeAlgorithm.from_string(context.get_spec().speculative_algorithm)
    with OnMeta(), Unpinned():
        scheduler.init_model_config()
        bootstrap.init_parallel_runtime(server_args=arguments, device="cuda", dist_port=UNUSED_PORT)
        bootstrap.init_layer_runtime(model_config=scheduler.model_config)
        scheduler.init_moe_gemm_config()
        scheduler.init_model_execution_configs()
        scheduler.init_tp_model_worker()
    return scheduler.tp_worker.model_runner


def held_bytes(runner: Any) -> int:
    """Parameters, buffers and the adapters' slots, each once. A kernel's repacking is not among them."""
    tensors = [*runner.model.parameters(), *runner.model.buffers()]
    if runner.lora_manager:
        slots = runner.lora_manager.memory_pool
        tensors += [
            tensor for side in (slots.A_buffer, slots.B_buffer) for layers in side.values() for tensor in layers
        ]
    return sum({tensor.untyped_storage()._cdata: tensor.untyped_storage().nbytes() for tensor in tensors}.values())


def divide(runner: Any, pool: int) -> Json:
    """With that many bytes left for the cache and the state together."""
    kv_cache_configurator.get_available_gpu_memory = lambda *_, **__: pool / GIB
    kv_cache_configurator.mm_runtime_reservation_gb = lambda **_: 0
    with OnMeta():
        runner.init_kv_cache_configurator()
        sizes, _ = runner.kv_cache_configurator._resolve_memory_pool_config(pre_model_load_memory=0)
    found = {
        "cache_type": str(runner.kv_cache_dtype).removeprefix("torch."),
        "tokens": sizes.max_total_num_tokens,
        "window_tokens": sizes.swa_max_total_num_tokens,
        "state_slots": runner.kv_cache_configurator.mambaish_config and context.get_schedule().max_mamba_cache_size,
        "running": sizes.max_running_requests,
    }
    return {name: value for name, value in found.items() if value}
