"""Reading and writing users' files, with errors that name them."""

import gzip
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brogue.errors import BrogueError


def read_text(path: Path) -> str:
    """A UTF-8 file, gzipped if its name says so, with any byte-order mark and line ends."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError as error:
        raise BrogueError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (OSError, EOFError, zlib.error) as error:
        raise BrogueError(f"cannot read {path}: {reason(error)}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends well."""
    unfinished = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield unfinished
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise BrogueError(f"cannot write {path}: {reason(error)}") from error


def reason(error: Exception) -> str:
    """An error's own words, without the number and path that OSError adds."""
    return getattr(error, "strerror", None) or str(error)
