"""The kinds of file that Brogue writes, each known by how it starts."""

import re
import zlib
from contextlib import suppress
from enum import Enum
from pathlib import Path

HEAD_BYTES = 1 << 16
_GZIP = 16 + zlib.MAX_WBITS


class Kind(Enum):
    """What a message calls the kind, and the pattern of its first bytes."""

    MODEL = "a Brogue model", rb"(?s)PK.{28}brogue\.json"
    HTML = "an HTML page", rb"(?i)\s*<!doctype html"
    ARPA = "an ARPA n-gram", rb"(?im)(?:.*\n)*?[ \t]*\\data\\\s*$"
    CTM = "a CTM file", rb"(?:;;.*\n)*\S+ \S+ [\d.]+ [\d.]+ \S"
    TEXTGRID = "a TextGrid", rb'File type = "ooTextFile'
    TRN = "a trn file", rb"[^\n\0]*\([^\s()]+\)\r?\n"

    def __init__(self, description: str, start: bytes) -> None:
        self.description = description
        self._start = start

    def admits(self, path: Path) -> bool:
        """Whether the file is of this kind, or empty."""
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        with suppress(zlib.error):
            head = zlib.decompressobj(_GZIP).decompress(head, HEAD_BYTES) or head
        return not head or bool(re.match(self._start, head))
