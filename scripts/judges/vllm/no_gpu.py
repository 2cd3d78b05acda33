"""Lets vLLM's CUDA platform run with no GPU: it is told of a card, and its tensors stay on the meta device."""

import ctypes
import gc
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar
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
from torch.overrides import TorchFunctionMode
from torch.testing._internal.distributed.fake_pg import FakeStore

MOST_DEVICES = 64
T = TypeVar("T")


@dataclass(frozen=True)
class Card:
    name: str
    capability: tuple[int, int]
    memory: int
    processors: int


CARDS = {
    "a100-80": Card("NVIDIA A100-SXM4-80GB", (8, 0), 81152 << 20, 108),
    "h200": Card("NVIDIA H200", (9, 0), 143156 << 20, 132),
    "b200": Card("NVIDIA B200", (10, 0), 182632 << 20, 148),
}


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


def refuse_network(event: str, _arguments: object) -> None:
    """So that no answer depends on what a server said that day."""
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("The judge asks nothing of the network")


def pretend(card: Card) -> None:
    """Call it before anything else of vLLM's is imported."""
    sys.addaudithook(refuse_network)
    load_empty_driver()
    properties = SimpleNamespace(
        name=card.name,
        major=card.capability[0],
        minor=card.capability[1],
        total_memory=card.memory,
        multi_processor_count=card.processors,
        is_integrated=False,
        shared_memory_per_block_optin=227 << 10,
    )
    answers = {
        "get_device_properties": properties,
        "get_device_capability": card.capability,
        "get_device_name": card.name,
        "current_device": 0,
        "current_device_index": 0,
        "current_stream": MagicMock(),
        "synchronize": None,
        "empty_cache": None,
    }
    for module in (torch.cuda, torch.accelerator):
        for name, answer in answers.items():
            setattr(module, name, lambda *_, answer=answer, **__: answer)
    for module in (torch, torch.cuda):
        for name in ("Stream", "Event"):
            setattr(
                module, name, type(name, (MagicMock,), {"__init__": lambda self, *_, **__: MagicMock.__init__(self)})
            )

    import vllm.platforms

    vllm.platforms.resolve_current_platform_cls_qualname = lambda: "vllm.platforms.cuda.NonNvmlCudaPlatform"
    vllm.platforms._current_platform = None
    platform = type(vllm.platforms.current_platform)
    platform.device_count = classmethod(lambda _: MOST_DEVICES)
    platform.is_pin_memory_available = classmethod(lambda _: False)

    from vllm.model_executor.models import registry

    registry._run_in_subprocess = lambda inspect: inspect()


def is_gpu(device: object) -> bool:
    return isinstance(device, (str, torch.device)) and str(device).startswith("cuda")


class OnMeta(TorchFunctionMode):
    """Sends to the meta device what is meant for the GPU by name."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = dict(kwargs or {})
        if is_gpu(kwargs.get("device")) or isinstance(kwargs.get("device"), int):
            kwargs["device"] = "meta"
        if function is torch.Tensor.cuda:
            return args[0].to("meta")
        if function is torch.Tensor.to:
            args = tuple("meta" if is_gpu(each) else each for each in args)
        return function(*args, **kwargs)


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
    state.init_model_parallel_group = Group
    state.initialize_model_parallel(
        parallel.tensor_parallel_size,
        parallel.pipeline_parallel_size,
        parallel.prefill_context_parallel_size,
        parallel.decode_context_parallel_size,
    )


def in_child(work: Callable[[], T]) -> T:
    """Its result or its exception, with this process's globals left as they were."""
    with tempfile.TemporaryFile() as file:
        if os.fork() == 0:
            gc.disable()
            try:
                pickle.dump(work(), file)
            except Exception as error:  # noqa: BLE001, since the parent raises it
                pickle.dump(RuntimeError(f"{type(error).__name__}: {error}"), file)
            finally:
                file.flush()
                os._exit(0)
        os.wait()
        file.seek(0)
        result: T = pickle.load(file)
    if isinstance(result, Exception):
        raise result
    return result
