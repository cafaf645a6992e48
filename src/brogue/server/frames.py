"""A shortcut through the frames of a WebSocket (RFC 6455, section 5.2).

A call sends 50 messages a second, nearly always in one frame each. The `websockets` library takes
ten times as long over those as they need, so it is left only the frames that are anything else.
"""

from collections.abc import Iterator
from typing import NamedTuple

from websockets.frames import Opcode, apply_mask

from brogue.server.limits import MAX_MESSAGE_BYTES

type Message = str | bytes

FINAL = MASKED = 0x80
WHOLE_TEXT, WHOLE_BINARY = FINAL | Opcode.TEXT, FINAL | Opcode.BINARY
CONTROL = 0x08  # of an opcode
MASK_BYTES = 4


class RawFrame(NamedTuple):
    """A fragment, a control frame or a faulty one, as it came."""

    data: bytes


def decoded(data: bytes, is_text: bool) -> Message:
    return data.decode(errors="replace") if is_text else data


class FrameSplitter:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._is_amid_fragments = False

    def feed(self, data: bytes) -> Iterator[Message | RawFrame]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= 2:
            kind, is_masked, size, start = buffer[0], buffer[1] & MASKED, buffer[1] & ~MASKED, 2
            if size >= 126:
                start = 4 if size == 126 else 10
                if len(buffer) < start:
                    return
                size = int.from_bytes(buffer[2:start])
            start += MASK_BYTES
            # The library refuses these by their header alone.
            is_refused = size > MAX_MESSAGE_BYTES or not is_masked
            if (end := len(buffer) if is_refused else start + size) > len(buffer):
                return
            if kind in (WHOLE_BINARY, WHOLE_TEXT) and not (is_refused or self._is_amid_fragments):
                payload = apply_mask(buffer[start:end], buffer[start - MASK_BYTES : start])
                item: Message | RawFrame = decoded(payload, kind == WHOLE_TEXT)
            else:
                item = RawFrame(bytes(buffer[:end]))
                if not kind & CONTROL:
                    self._is_amid_fragments = not kind & FINAL
            del buffer[:end]
            yield item
