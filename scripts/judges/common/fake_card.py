"""Lets an engine's Python run with no GPU: PyTorch is told of a card, and tensors stay on the meta device."""

import gc
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar
from unittest.mock import MagicMock

import torch
from torch.overrides import TorchFunctionMode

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


def refuse_network(event: str, _arguments: object) -> None:
    """So that no answer depends on what a server said that day."""
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("The judge asks nothing of the network")


def describe_card(card: Card) -> None:
    sys.addaudithook(refuse_network)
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
