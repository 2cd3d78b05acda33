"""Lets vLLM's CUDA platform run with no GPU: it is told of a card, and its tensors stay on the meta device."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

os.environ.update(
    CUDA_VISIBLE_DEVICES="",  # with which vLLM imports Triton though it finds no driver
    HF_HUB_OFFLINE="1",
    VLLM_HAS_FLASHINFER_CUBIN="1",  # as in vLLM's own image
    VLLM_HOST_IP="127.0.0.1",
    VLLM_LOGGING_LEVEL="ERROR",
    VLLM_NO_USAGE_STATS="1",
    OMP_NUM_THREADS="1",
    TRANSFORMERS_VERBOSITY="error",
)

import torch
from fake_card import Card, describe_card
from torch.testing._internal.distributed.fake_pg import FakeStore

MOST_DEVICES = 64


def load_empty_driver() -> None:
    """The kernels' libraries register their operators, which decides the backends, only if libcuda.so.1 resolves."""
    import vllm

    libraries = [str(path) for path in Path(vllm.__file__).parent.rglob("*.abi3.so")]
    listing = subprocess.run(["nm", "-Du", *libraries], capture_output=True, text=True, check=True).stdout
    calls = {word for word in listing.split() if word.startswith("cu") and word[2].isupper()}
    source = "".join(f"int {call}() {{ return 100; }}\n" for call in calls)  # CUDA_ERROR_NO_DEVICE
    with tempfile.TemporaryDirectory() as folder:
        driver = f"{folder}/libcuda.so.1"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-Wl,-soname,libcuda.so.1", "-o", driver]
        subprocess.run(command, input=source, text=True, check=True)
        ctypes.CDLL(driver, ctypes.RTLD_GLOBAL)


def pretend(card: Card) -> None:
    """Call it before anything else of vLLM's is imported."""
    load_empty_driver()
    describe_card(card)

    import vllm.platforms

    vllm.platforms.resolve_current_platform_cls_qualname = lambda: "vllm.platforms.cuda.NonNvmlCudaPlatform"
    vllm.platforms._current_platform = None
    platform = type(vllm.platforms.current_platform)
    platform.device_count = classmethod(lambda _: MOST_DEVICES)
    platform.is_pin_memory_available = classmethod(lambda _: False)

    from vllm.model_executor.models import registry

    registry._run_in_subprocess = lambda inspect: inspect()


def become_rank(config: Any, rank: int) -> None:
    """Gives this process a rank's place in every parallel group, with nobody to talk to."""
    from vllm.distributed import parallel_state as state

    class Group(state.GroupCoordinator):  # type: ignore[misc]
        def __init__(self, group_ranks: list[list[int]], *_: object, **__: object) -> None:
            self.ranks = next(ranks for ranks in group_ranks if rank in ranks)
            self.rank, self.local_rank, self.world_size = rank, 0, len(self.ranks)
            self.rank_in_group = self.ranks.index(rank)
            self.cpu_group = self.device_group = torch.distributed.new_group(self.ranks)
            self.device, self.device_communicator, self.unique_name = torch.device("meta"), MagicMock(), "group"

    parallel = config.parallel_config
    size = parallel.world_size * parallel.data_parallel_size
    torch.distributed.init_process_group("fake", rank=rank, world_size=size, store=FakeStore())
    state._WORLD = Group([list(range(size))])
    state._NODE_COUNT = 1
    state.init_model_parallel_group = Group
    state.initialize_model_parallel(
        parallel.tensor_parallel_size,
        parallel.pipeline_parallel_size,
        parallel.prefill_context_parallel_size,
        parallel.decode_context_parallel_size,
    )
