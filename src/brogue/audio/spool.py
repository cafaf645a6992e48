"""A seekable copy of a stream, because decoders jump about in their input."""

import os
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from brogue.errors import BrogueError

IN_MEMORY_BYTES = 64 << 20
MAX_BYTES = 4 << 30
CHUNK_BYTES = 1 << 20


class Spool(SpooledTemporaryFile[bytes]):
    """The rest of a stream: in memory while it is small, and then in a temporary file."""

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(IN_MEMORY_BYTES)
        while chunk := _read_chunk(stream):
            self.write(chunk)
            if self.tell() > MAX_BYTES:
                raise BrogueError(f"a stream may hold {MAX_BYTES >> 30} GiB: pass a file instead")
        self.seek(0)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        # A damaged header asks for impossible offsets, and a decoder's callback prints any error.
        with suppress(OSError, OverflowError, ValueError):
            super().seek(offset, whence)
        return self.tell()


def _read_chunk(stream: IO[bytes]) -> bytes:
    try:
        return bytes(stream.read(CHUNK_BYTES))
    except (TypeError, ValueError) as error:
        raise BrogueError("the stream is closed or holds text: open it with mode 'rb'") from error
