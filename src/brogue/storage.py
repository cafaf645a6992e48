"""One file format for models, graphs and checkpoints: a zip of JSON and plain arrays."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from brogue.errors import BrogueError
from brogue.files import reason, replacing

FORMAT_VERSION = 1
INDEX = "brogue.json"

Class = TypeVar("Class", bound=type)
_STORABLE: dict[str, type] = {}


def storable(cls: Class) -> Class:
    """Let files hold this dataclass or named tuple. Its names become part of the format."""
    _STORABLE[cls.__name__] = cls
    return cls


def save(content: object, path: Path) -> None:
    """Write whole or not at all. Equal content gives equal bytes."""
    arrays: list[np.ndarray] = []
    index = json.dumps({"version": FORMAT_VERSION, "content": _flatten(content, arrays)})
    with replacing(path) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
        archive.writestr(zipfile.ZipInfo(INDEX), index, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            if file.read(30 + len(INDEX))[30:] != INDEX.encode():  # a zip's first name starts at 30
                raise BrogueError(f"{path} is not a Brogue model: make one with `brogue train`")
            return _unpack(file, path)
    except OSError as error:
        raise BrogueError(f"cannot read the model {path}: {reason(error)}") from error


def fingerprint(content: object) -> str:
    """A name that changes whenever the content does."""
    arrays: list[np.ndarray] = []
    digest = hashlib.sha256(json.dumps(_flatten(content, arrays)).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:24]


def _unpack(file: io.BufferedReader, path: Path) -> Any:
    try:
        with zipfile.ZipFile(file) as archive:
            index = json.loads(archive.read(INDEX))
            if index["version"] > FORMAT_VERSION:
                raise BrogueError(
                    f"{path} has format {index['version']}, and this Brogue reads up to "
                    f"{FORMAT_VERSION}: upgrade Brogue"
                )
            return _rebuild(index["content"], archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise BrogueError(f"{path} is truncated or damaged: copy it again") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BrogueError(f"{path} is damaged ({error}): copy or train it again") from error


def _flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if hasattr(value, "__match_args__"):  # the fields of a dataclass or a named tuple
        fields = {name: getattr(value, name) for name in value.__match_args__}
        return {"type": type(value).__name__, **_flatten(fields, arrays)}
    if isinstance(value, dict):
        return {"items": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return tuple(_rebuild(item, archive) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        # Reading the member to its end is what checks its CRC.
        return np.load(io.BytesIO(archive.read(f"{value['array']}.npy")), allow_pickle=False)
    items = {key: _rebuild(item, archive) for key, item in value["items"].items()}
    return _STORABLE[value["type"]](**items) if "type" in value else items
