"""One function for each of the command's answers."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._ask import ask, exchange, result_of
from ._files import text_of
from ._models import Model, entries_of, hyphenated
from ._trace import Trace, pieces_of

Answer = dict[str, Any]
"""The command's JSON. Sizes are in bytes, and None is what cannot be known."""

SettingValue = str | int | float | bool | Iterable[str | int | float] | None
"""As on the command line ("32k", "80GB"), or a number or a list. None leaves the default."""


def _question(models: Iterable[Model | Iterable[Model]], settings: Mapping[str, object]) -> dict[str, object]:
    return {"models": [entry for model in models for entry in entries_of(model)], "settings": hyphenated(settings)}


def _answer(name: str, question: Mapping[str, object]) -> Answer:
    data: Answer = ask(name, question)["data"]
    return data


def grid(*models: Model | Iterable[Model], **settings: SettingValue) -> Answer:
    """How many requests fit. "rows" has one row for each model, variant and context."""
    return _answer("grid", _question(models, settings))


def inspect(*models: Model | Iterable[Model], **settings: SettingValue) -> Answer:
    """What was read from each model, and what a request of it costs."""
    return _answer("inspect", _question(models, settings))


def fit(*models: Model, **settings: SettingValue) -> Answer:
    """One deployment: its memory, capacity and speed, and what to change. `command` may name the model."""
    return _answer("fit", _question(models, settings))


def plan(*models: Model, **settings: SettingValue) -> Answer:
    """The smallest valid set-ups for `users` at `context`."""
    return _answer("plan", _question(models, settings))


def workload(*models: Model, trace: Trace | None = None, **settings: SettingValue) -> Answer:
    """One deployment under a mix of requests, or under a trace."""
    if trace is None:
        return _answer("workload", _question(models, settings))
    session = _core.TraceSession()
    result_of(session.open())
    for piece in pieces_of(trace):
        result_of(session.feed(piece))
    summary = result_of(session.close())
    data: Answer = exchange(session.answer, _question(models, {**settings, "workload": summary}))["data"]
    return data


def models(**settings: SettingValue) -> Answer:
    """The presets that run on this hardware."""
    return _answer("models", _question([], settings))


def check(file: str | os.PathLike[str], *models: Model, **settings: SettingValue) -> list[Answer]:
    """For each server of a deployment file, whether it starts and holds `users`."""
    rows: list[Answer] = ask("check", _question(models, settings), text_of(Path(file).expanduser()))
    return rows


def catalog() -> Answer:
    """Every setting, engine, device and preset."""
    listed: Answer = ask("catalog", {})
    return listed
