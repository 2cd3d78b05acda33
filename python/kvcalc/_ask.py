"""Passes requests to the C++ core, and raises its refusals."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _core
from ._refusal import BadSetting, Refusal, UnknownModel

_REFUSALS = {"bad_setting": BadSetting, "unknown_model": UnknownModel}


def _plain(value: object) -> object:
    """What json cannot write by itself: NumPy's and pandas' values, ranges, paths and torch's types."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return list(value) if isinstance(value, Iterable) else str(value)


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _result(response: Mapping[str, Any]) -> Any:
    if error := response.get("error"):
        raise _REFUSALS.get(error["code"], Refusal)(error["message"], error["subject"])
    return response["result"]


def result_of(response: str) -> Any:
    return _result(json.loads(response))


def exchange(respond: Callable[[str], str], request: Mapping[str, object]) -> Any:
    """Asks until the core lacks nothing. It has no YAML parser, so it hands back each text that needs one."""
    parsed: list[object] = []
    while True:
        response = json.loads(respond(to_json({**request, "yaml": parsed})))
        if response.get("error", {}).get("code") != "needs_yaml":
            return _result(response)
        from ._yaml import parse_yaml  # PyYAML takes longer to import than all of kvcalc

        parsed.append(parse_yaml(response["error"]["subject"]))


def ask(name: str, body: Mapping[str, object], file: bytes = b"") -> Any:
    return exchange(lambda request: _core.respond(request, file), {**body, "ask": name})
