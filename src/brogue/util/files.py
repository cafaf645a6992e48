"""Reading and writing users' files, with errors that name them."""

import errno
import gzip
import io
import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brogue.errors import BrogueError
from brogue.util.kinds import Kind

FilePath = str | os.PathLike[str]

MAX_TEXT_BYTES = 2 << 30
CHUNK_BYTES = 1 << 20
KEPT_LETTERS = 50  # of a name in its temporary name, which needs the suffix and must still fit


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file, gzipped if its name says so, with any byte-order mark and line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, max_bytes)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise BrogueError(f"{path} is not UTF-8 text: save it as UTF-8") from error


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """A file's content, inflated if its name ends in .gz, but never past the limit."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    content = io.BytesIO()
    try:
        with opener(path, "rb") as file:
            while content.write(file.read(CHUNK_BYTES)):
                if content.tell() > max_bytes:
                    raise BrogueError(f"{path} holds more than the limit of {max_bytes >> 20} MB")
        return content.getvalue()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BrogueError(f"{path} is truncated or not gzipped: copy it again") from error
    except (OSError, ValueError) as error:
        raise BrogueError(f"cannot read {path}: {reason(error)}: check the path") from error


def text_suffix(path: Path) -> str:
    """What `read_text` will find: the suffix in lower case, before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_output(path: Path, kind: Kind, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse to write over an input, under any of its names, or over a file of another kind.

    Inputs that name no file, such as a builtin grammar, are passed over.
    """
    with writing(path):
        # Making the missing folders of `new/../old` would turn it into a name for `old`.
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise BrogueError(f"cannot write {path}: it is a folder: name a file")
        if path.exists() and not path.is_file():  # a pipe or a device
            return
        folder = next(filter(Path.exists, target.parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise BrogueError(
                f"cannot write {path}: {folder} is not a writable folder: choose another place"
            )
        if not target.is_file():
            return
        for source in filter(None, inputs):
            with suppress(OSError, ValueError):
                if target.samefile(source):
                    raise BrogueError(
                        f"cannot write {path}: it is the input {source}: choose another name"
                    )
        if not kind.admits(target):
            raise BrogueError(
                f"cannot write {path}: it exists and is not {kind.description}: "
                "choose another name, or delete it"
            )


@contextmanager
def replacing(path: Path, kind: Kind | None = None, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends well.

    A file that is there must be of this `kind`, and hands on its permissions. Only its owner can
    read a `private` file, or a folder that is made for it.
    """
    if kind:
        check_output(path, kind)
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device must stay what it is
            yield path
            return
        target = Path(os.path.realpath(path))
        unfinished = target.with_name(f".{secrets.token_hex(4)}.{path.name[-KEPT_LETTERS:]}")
        target.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        try:
            unfinished.touch(0o600 if private or target.exists() else 0o666, exist_ok=False)
            yield unfinished
            if target.exists() and not private:
                _copy_permissions(target, unfinished)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)


def private_opener(path: str, flags: int) -> int:
    """For `open(..., opener=)`: a file that it makes can be read only by its owner."""
    return os.open(path, flags, 0o600)


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    with suppress(OSError, AttributeError):  # not ours to give away, or Windows
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # a disk that has no modes
        shutil.copymode(old, new)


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
