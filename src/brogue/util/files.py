"""Reading and writing users' files, with errors that name them."""

import errno
import gzip
import io
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brogue.errors import BrogueError

FilePath = str | os.PathLike[str]

KEPT_LETTERS = 50  # of a name in its temporary name, which needs the suffix and must still fit


def read_text(path: Path) -> str:
    """A UTF-8 file, gzipped if its name says so, with any byte-order mark and line ends."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError as error:
        raise BrogueError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BrogueError(f"{path} is truncated or not gzipped: copy it again") from error
    except (OSError, ValueError) as error:
        raise BrogueError(f"cannot read {path}: {reason(error)}: check the path") from error


def text_suffix(path: Path) -> str:
    """What `read_text` will find: the suffix in lower case, before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends well."""
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device must stay what it is
            yield path
            return
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        unfinished = target.with_name(f".{secrets.token_hex(4)}.{path.name[-KEPT_LETTERS:]}")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield unfinished
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)


@contextmanager
def replacing_from_memory(path: Path) -> Iterator[io.BytesIO]:
    """For NumPy and Torch, which would not say so if they found the disk full."""
    yield (content := io.BytesIO())
    with replacing(path) as unfinished:
        unfinished.write_bytes(content.getbuffer())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names `path`."""
    try:
        yield
    except OSError as error:
        advice = "free some space" if error.errno == errno.ENOSPC else "choose another place"
        raise BrogueError(f"cannot write {path}: {reason(error)}: {advice}") from error


def reason(error: Exception) -> str:
    """An error's own words, without the number and path that OSError adds."""
    return getattr(error, "strerror", None) or str(error)
