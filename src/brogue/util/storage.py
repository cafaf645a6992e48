"""One file format for models, graphs and checkpoints: a zip of JSON and plain arrays."""

import hashlib
import io
import json
import math
import os
import textwrap
import zipfile
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from brogue.errors import BrogueError
from brogue.util.files import reason, replacing
from brogue.util.kinds import Kind

FORMAT_VERSION = 2
INDEX = "brogue.json"
MAX_INFLATION = 200


class _Form(NamedTuple):
    """How files name a class and its fields."""

    name: str
    fields: Mapping[str, str]  # by attribute, where the two differ


_FORMS: dict[type, _Form] = {}
_CLASSES: dict[str, type] = {}


class _Newer(Exception):
    """The file holds something that this release does not know."""


def storable[Class: type](name: str, /, **fields: str) -> Callable[[Class], Class]:
    """Let files hold a dataclass or named tuple under this name, which can never change.

    A field that is renamed in the code gives its stored name here: `new_name="stored_name"`.
    Its `check` method, if it has one, is called on what is read, and may `require` things of it.
    """

    def register(cls: Class) -> Class:
        _FORMS[cls], _CLASSES[name] = _Form(name, fields), cls
        return cls

    return register


def require(holds: object, fault: str) -> None:
    """Compiled code checks no index, so a file whose parts disagree must never reach it."""
    if not holds:
        raise ValueError(fault)


def is_array(value: object, kinds: str, *shape: int | None) -> bool:
    """Whether it has one of NumPy's `kinds` of type, this shape (None is any size), and no NaN."""
    return (
        isinstance(value, np.ndarray)
        and value.dtype.kind in kinds
        and value.dtype.isnative
        and value.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, value.shape, strict=True))
        and not np.isnan(value).any()
    )


def are_indices(values: object, count: int) -> bool:
    """Whether all are whole numbers from 0 up to `count`."""
    array = np.asarray(values)
    return not array.size or (array.dtype.kind in "iu" and 0 <= array.min() <= array.max() < count)


def save(content: object, path: Path, *, private: bool = False) -> None:
    """Write whole or not at all. Equal content gives equal bytes."""
    arrays: list[np.ndarray] = []
    index = json.dumps({"version": FORMAT_VERSION, "content": _flatten(content, arrays)})
    with replacing(path, Kind.MODEL, private=private) as unfinished, unfinished.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(INDEX), index, zipfile.ZIP_DEFLATED)
            for number, array in enumerate(arrays):
                with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as part:
                    np.save(part, array, allow_pickle=False)
        file.flush()
        if unfinished.is_file():
            os.fsync(file.fileno())  # or a power cut could put an empty file in the old one's place


def load(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            head = file.read(30 + len(INDEX))  # a zip's first name starts at 30
            if not (b"PK".startswith(head[:2]) and INDEX.encode().startswith(head[30:])):
                raise BrogueError(f"{path} is not a Brogue model: make one with `brogue train`")
            return _unpack(file, path)
    except OSError as error:
        raise BrogueError(
            f"cannot read the model {path}: {reason(error)}: check the path"
        ) from error


def fingerprint(content: object) -> str:
    """A name that changes whenever the content does."""
    arrays: list[np.ndarray] = []
    digest = hashlib.sha256(json.dumps(_flatten(content, arrays)).encode())
    for array in arrays:
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()[:24]


def _unpack(file: io.BufferedReader, path: Path) -> Any:
    try:
        with zipfile.ZipFile(file) as archive:
            stated = sum(part.file_size for part in archive.infolist())
            limit = MAX_INFLATION * os.fstat(file.fileno()).st_size
            require(stated < limit, "it claims to hold far more than its size")
            index = json.loads(archive.read(INDEX))
            if index["version"] > FORMAT_VERSION:
                raise _Newer(f"its format is {index['version']}, not {FORMAT_VERSION}")
            return _rebuild(index["content"], cache(partial(_array, archive)))
    except _Newer as error:
        raise BrogueError(f"{path} is from a newer Brogue ({error}): upgrade Brogue") from None
    except Exception as error:  # zipfile, NumPy and the stored classes each have their own kinds
        if not zipfile.is_zipfile(path):  # its table of contents comes last
            raise BrogueError(f"{path} is truncated: copy it again") from error
        cause = textwrap.shorten(str(error), 120) or type(error).__name__
        raise BrogueError(f"{path} is damaged ({cause}): copy or train it again") from error


def _flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if hasattr(value, "__match_args__"):  # the fields of a dataclass or a named tuple
        form = _FORMS.get(type(value)) or _Form(type(value).__name__, {})
        fields = {form.fields.get(one, one): getattr(value, one) for one in value.__match_args__}
        return {"type": form.name, **_flatten(fields, arrays)}
    if isinstance(value, dict):
        return {"items": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _array(archive: zipfile.ZipFile, number: int) -> np.ndarray:
    npy, entry = np.lib.format, archive.getinfo(f"{number}.npy")
    with archive.open(entry) as part:
        is_first_version = npy.read_magic(part) == (1, 0)
        header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = header(part)
        # Then it is read to its end, too, which is when its CRC is checked.
        size = part.tell() + math.prod(shape) * dtype.itemsize
        require(size == entry.file_size or dtype.hasobject, "an array is not as long as it claims")
        part.seek(0)
        return npy.read_array(part, allow_pickle=False)


def _rebuild(value: Any, array: Callable[[int], np.ndarray]) -> Any:
    if isinstance(value, list):
        return tuple(_rebuild(item, array) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return array(value["array"])
    items = {key: _rebuild(item, array) for key, item in value["items"].items()}
    if "type" not in value:
        return items
    if (cls := _CLASSES.get(value["type"])) is None:
        raise _Newer(f"it holds a {value['type']!r}")
    attributes = {stored: name for name, stored in _FORMS[cls].fields.items()}
    content = cls(**{attributes.get(name, name): item for name, item in items.items()})
    if hasattr(content, "check"):
        content.check()
    return content
