"""Finds a model's files on disk, and hands the core the parts of them that it reads: configs and headers."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ._ask import ask
from ._refusal import Refusal

_MIB = 1 << 20
_CONFIG_BYTES = 16 * _MIB + 1  # one byte past the core's limit, so that the core is the one to refuse
_LONGEST_HEADER = 100_000_000  # the safetensors format's own limit
_LENGTH_BYTES = 8
_INDEX = "model.safetensors.index.json"
_QUANTISER_FILES = ("hf_quant_config.json", "quantize_config.json", "quant_config.json")
_NO_MODEL = re.compile("mmproj|imatrix", re.IGNORECASE)
_DRAFT_FILE = re.compile("(mtp|dflash|dspark|eagle3)-", re.IGNORECASE)
_PART = re.compile(r"-\d+-of-(\d+)(?=\.\w+$)")


def _start_of(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)


def encoding_of(start: bytes) -> str:
    """PowerShell saves UTF-16, and says so in a byte-order mark."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"


def text_of(path: Path) -> bytes:
    text = _start_of(path, _CONFIG_BYTES)
    return text if len(text) == _CONFIG_BYTES else text.decode(encoding_of(text), "replace").encode()


def _sets_of_parts(files: Iterable[Path]) -> dict[str, list[Path]]:
    sets: dict[str, list[Path]] = {}
    for file in sorted(files):
        if not file.name.startswith("."):
            sets.setdefault(_PART.sub("", file.name), []).append(file)
    return sets


def _gguf_header(path: Path) -> bytes:
    # The header has no length prefix. The core refuses one that goes on for too long.
    length = _MIB
    while True:
        start = _start_of(path, length)
        size = ask("gguf_size", {}, start)
        if size is not None or len(start) < length:
            return start[:size]
        length *= 4


def _gguf_model(name: str, parts: list[Path]) -> dict[str, object]:
    return {"name": name.removesuffix(".gguf"), "config": ask("read_gguf", {}, b"".join(map(_gguf_header, parts)))}


def _safetensors_header(path: Path) -> bytes | None:
    """None for a shard that is absent, or a pointer of Git LFS."""
    pointer = b"version https://git-lfs"
    if not path.is_file() or (start := _start_of(path, len(pointer))) == pointer:
        return None
    length = int.from_bytes(start[:_LENGTH_BYTES], "little")
    if length > _LONGEST_HEADER or len(header := _start_of(path, _LENGTH_BYTES + length)) < _LENGTH_BYTES + length:
        raise Refusal(f"{path.name} is not a whole safetensors file. Download it again, or give the config alone.")
    return header


def _shards_in(folder: Path) -> list[Path]:
    """A folder may hold the weights twice (consolidated.safetensors beside the shards), or an adapter too."""
    sets = _sets_of_parts(folder.glob("*.safetensors"))
    try:
        listed = set(json.loads((folder / _INDEX).read_bytes())["weight_map"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        listed = set()
    if any(file.name in listed for files in sets.values() for file in files):
        return [folder / Path(str(name)).name for name in sorted(listed, key=str)]
    names = [name for name in sets if len(sets) == 1 or not name.startswith(("consolidated", "adapter_"))]
    if len(names) > 1:
        raise Refusal(f"There are two sets of weights, {names[0]} and {names[1]}. Give one, or the config alone.")
    return sets[names[0]] if names else []


def _checkpoint(folder: Path, shards: list[Path]) -> dict[str, object]:
    config = ask("read_config", {}, text_of(folder / "config.json"))
    if quantiser := next((folder / name for name in _QUANTISER_FILES if (folder / name).is_file()), None):
        config = ask("add_quantisation", {"config": config}, text_of(quantiser))
    if shards:
        headers = [header for header in map(_safetensors_header, shards) if header is not None]
        stated = _PART.search(shards[0].name)
        if len(headers) >= max(len(shards), int(stated[1]) if stated else 1):
            config = ask("add_safetensors", {"config": config}, b"".join(headers))
        else:
            config["kvcalc_headers_unread"] = True
    cached = folder.parent.name == "snapshots" and folder.parent.parent.name.startswith("models--")
    name = folder.parent.parent.name.removeprefix("models--") if cached else folder.name
    return {"name": name.replace("--", "/", 1), "config": config}


def _models_in(folder: Path) -> Iterator[dict[str, object]]:
    if (folder / "refs/main").is_file():  # a model's folder in the Hub's cache
        folder = folder / "snapshots" / (folder / "refs/main").read_text().strip()
    if (folder / "config.json").is_file():
        yield _checkpoint(folder, _shards_in(folder))
    files = [file for file in folder.glob("*.gguf") if not _NO_MODEL.search(file.name)]
    whole = [file for file in files if not _DRAFT_FILE.match(file.name)]
    # Publishers offer a projector in several types, and 16 bits is the usual.
    projectors = sorted(folder.glob("*mmproj*.gguf"), key=lambda file: ("f16" not in file.name.lower(), file.name))
    for name, parts in _sets_of_parts(whole or files).items():
        yield _gguf_model(name, parts + [file for file in projectors if not file.name.startswith(".")][:1])


def models_at(path: Path) -> list[dict[str, object]]:
    """The models that a path stands for: those of a folder, or a file with those that belong to it."""
    if not path.exists():
        raise Refusal(f"There is no file or folder {path}. Check the path.")
    # Not path.resolve(): the Hub's cache links each file to a blob of another name.
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if path.is_dir():
        if models := list(_models_in(path)):
            return models
        raise Refusal(f"There is no config.json or GGUF model in {path}.")

    name = _PART.sub("", path.name)
    parts = _sets_of_parts(path.parent.iterdir()).get(name, [path]) if name != path.name else [path]
    if path.name == "config.json":
        return [_checkpoint(path.parent, [])]
    if path.name == _INDEX or path.suffix == ".safetensors":
        if not (path.parent / "config.json").is_file():
            raise Refusal("A safetensors file does not say what its layers cache. Put its config.json beside it.")
        return [_checkpoint(path.parent, _shards_in(path.parent) if path.name == _INDEX else parts)]
    if _start_of(path, len(b"GGUF")) == b"GGUF":  # Ollama keeps its files with no ending
        return [_gguf_model(name, parts)]
    config = ask("read_config", {}, text_of(path))
    return [{"name": re.sub(r"\.(json|txt)$", "", name).replace("--", "/", 1), "config": config}]
