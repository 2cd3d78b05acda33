"""Turns what a caller gives as a model into the entries of a request."""

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ._ask import to_json
from ._files import models_at


@runtime_checkable
class HasConfig(Protocol):
    """A transformers config, or anything else that gives a config.json as a dictionary."""

    def to_dict(self) -> dict[str, Any]: ...


Model = str | os.PathLike[str] | Mapping[str, Any] | HasConfig
"""A preset's id; the path of a config.json, a model's folder or a GGUF file; or a config."""


def hyphenated(settings: Mapping[str, object]) -> dict[str, object]:
    # JSON has no NaN, which pandas gives for a missing value. As text, the core refuses it by the setting's name.
    return {
        name.replace("_", "-"): str(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in settings.items()
        if value is not None
    }


def _config_entry(config: Mapping[str, Any] | HasConfig) -> dict[str, object]:
    if isinstance(config, Mapping):
        return {"config": to_json(config)}
    return {"name": getattr(config, "name_or_path", ""), "config": to_json(config.to_dict())}


def _is_path(text: str) -> bool:
    # Path.exists() raises for a name that is too long, as a config's text is.
    return os.path.exists(text) or text.startswith((".", "/", "~")) or text.endswith((".json", ".gguf", ".safetensors"))


def entries_of(model: Model | Iterable[Model]) -> list[object]:
    if isinstance(model, str):
        if model.lstrip().startswith("{"):
            return [{"config": model}]
        return entries_of(Path(model)) if _is_path(model) else [model]
    if isinstance(model, os.PathLike):
        return list(models_at(Path(model).expanduser()))
    if isinstance(model, Mapping) and model and model.keys() <= {"preset", "name", "config", "settings"}:
        entry = {**model, "settings": hyphenated(model.get("settings", {}))}
        if isinstance(config := model.get("config"), Mapping | HasConfig):
            entry["config"] = _config_entry(config)["config"]
        return [entry]
    # A pandas column of ids has a to_dict() too.
    if isinstance(model, Mapping) or (isinstance(model, HasConfig) and not hasattr(model, "tolist")):
        return [_config_entry(model)]
    if isinstance(model, Iterable) and not isinstance(model, bytes):
        return [entry for each in model for entry in entries_of(each)]
    raise TypeError(f"A model is a preset's id, a path or a config, not {type(model).__name__}.")
