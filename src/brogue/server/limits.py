"""How much the server takes on."""

from dataclasses import dataclass

MEGABYTE = 1 << 20
MAX_MESSAGE_BYTES = 4 * MEGABYTE
MAX_PHRASE_CHARACTERS = MEGABYTE
MAX_FORM_FIELDS = 1000
# In a row, with under a step of audio between them all. Each would delay every other call a little.
MAX_EMPTY_MESSAGES = 1000


@dataclass(frozen=True)
class Limits:
    calls: int = 200
    call_seconds: float = 3600.0  # by the clock, and of audio
    idle_seconds: float = 120.0
    uploads: int = 64
    upload_megabytes: int = 25
    upload_seconds: float = 600.0
    grace_seconds: float = 5.0  # for work in progress, at shutdown
