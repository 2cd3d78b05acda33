"""Lets SGLang's scheduler start with no GPU: it is told of a card, and its compiled kernels are stand-ins."""

import importlib.abc
import importlib.machinery
import os
import sys
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock

os.environ.update(HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1", SGLANG_HOST_IP="127.0.0.1", TRANSFORMERS_VERBOSITY="error")

import torch
from fake_card import Card, describe_card
from torch.overrides import TorchFunctionMode
from torch.testing._internal.distributed.fake_pg import FakeStore

MOST_DEVICES = 64
DRIVER_MIB = 615  # nvidia-smi's total less PyTorch's, on an H200
KERNEL_PACKAGES = ("sgl_kernel", "sgl_fa3", "sgl_flash_mla", "flash_mla", "deep_gemm", "deep_ep", "torchcodec")


class StandIns(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        is_kernel = name.partition(".")[0] in KERNEL_PACKAGES
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_kernel else None

    def exec_module(self, module: ModuleType) -> None:
        def attribute(name: str) -> Any:
            if name.startswith("__"):
                raise AttributeError(name)
            return MagicMock(name=name, __name__=name)

        vars(module)["__getattr__"] = attribute


class Unpinned(TorchFunctionMode):
    """Pinning host memory takes a driver."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is torch.Tensor.pin_memory:
            return args[0]
        return function(*args, **{name: value for name, value in (kwargs or {}).items() if name != "pin_memory"})


def pretend(card: Card) -> None:
    """Call it before anything of SGLang's is imported."""
    from torch._dynamo import trace_rules

    trace_rules.get_torch_obj_rule_map()  # while it finds no GPU, and PyTorch's own functions

    sys.meta_path.insert(0, StandIns())
    describe_card(card)
    torch.cuda.is_available = lambda: True
    torch.cuda.device_count = lambda: MOST_DEVICES
    torch.cuda.mem_get_info = lambda *_: (card.memory, card.memory)
    torch.cuda.set_device = lambda *_: None
    torch.cuda._lazy_init = lambda: None
    torch.cuda.is_current_stream_capturing = lambda: False

    from sglang.srt.utils import device

    device.get_nvgpu_memory_capacity = lambda: (card.memory >> 20) + DRIVER_MIB


def join_groups() -> None:
    """Gives this process its rank's place in every parallel group, with nobody to talk to."""
    from sglang.srt.distributed import bootstrap
    from sglang.srt.distributed import parallel_state as state

    start, new_group, join = (
        torch.distributed.init_process_group,
        torch.distributed.new_group,
        state.GroupCoordinator.__init__,
    )

    def join_alone(group: Any, **options: Any) -> None:
        join(group, **{name: value and not name.startswith("use_") and value for name, value in options.items()})

    torch.distributed.init_process_group = lambda *_, rank, world_size, **__: start(
        "fake", rank=rank, world_size=world_size, store=FakeStore()
    )
    torch.distributed.new_group = lambda ranks, **_: new_group(ranks)
    torch.distributed.monitored_barrier = lambda *_, **__: None
    state.GroupCoordinator.__init__ = join_alone
    bootstrap._prewarm_nccl = bootstrap._prewarm_lm_head_all_to_all = lambda *_, **__: None
