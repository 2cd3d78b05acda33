"""Turns what a caller gives as a trace into pieces of UTF-8, which the core reads."""

import codecs
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, Protocol

from ._files import encoding_of
from ._refusal import Refusal

_PIECE_BYTES = 1 << 20


class Table(Protocol):
    """A pandas DataFrame."""

    def to_csv(self, *, index: Literal[False]) -> str: ...


Trace = str | os.PathLike[str] | Table
"""The path of a CSV or JSON Lines file, or a table with a row for each request."""


def pieces_of(trace: Trace) -> Iterator[bytes]:
    if not isinstance(trace, str | os.PathLike):
        yield trace.to_csv(index=False).encode()
        return
    if not (path := Path(trace).expanduser()).exists():
        raise Refusal(f"There is no file {path}. Check the path.")
    with path.open("rb") as file:
        first = file.read(_PIECE_BYTES)
        pieces = chain([first], iter(lambda: file.read(_PIECE_BYTES), b""))
        if (encoding := encoding_of(first)) == "utf-8":
            yield from pieces
        else:
            yield from (text.encode() for text in codecs.iterdecode(pieces, encoding, "replace"))
