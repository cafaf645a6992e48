"""How much the server takes on."""

from dataclasses import dataclass

from brogue.util.parallel import cores

MEGABYTE = 1 << 20
MAX_MESSAGE_BYTES = 4 * MEGABYTE
MAX_HEAD_BYTES = 1 << 16  # of a request, before its body
MAX_PHRASE_CHARACTERS = MEGABYTE
MAX_GRAMMARS = 16  # at once
MAX_COMPILE_SECONDS = 120.0
MAX_FORM_FIELDS = 1000
MAX_ITEMS = 100  # keys, parameters or names in one message
MAX_PLAYED_SECONDS = 300  # ahead of the caller's audio
# In a row, with under a step of audio between them all. Each would delay every other call a little.
MAX_EMPTY_MESSAGES = 1000
CALLS_PER_CORE = 60  # each takes up to 1.5% of it, and results need the slack


@dataclass(frozen=True)
class Limits:
    """The counts hold over all workers together."""

    calls: int = CALLS_PER_CORE * cores()
    call_seconds: float = 3600.0  # by the clock, and of audio
    idle_seconds: float = 120.0
    uploads: int = 64
    upload_megabytes: int = 25
    upload_seconds: float = 600.0
    grace_seconds: float = 25.0  # for work in progress, at shutdown

    @property
    def request_seconds(self) -> float:
        """For a new connection to say what it wants."""
        return min(self.idle_seconds, 10.0)
