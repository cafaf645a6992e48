"""What a session tells as a call goes on. A protocol only has to write these down."""

from dataclasses import dataclass

from brogue.recognition.result import Result


@dataclass(frozen=True)
class SpeechStarted:
    """The caller has begun to speak or to key. This is the moment to stop a prompt (barge-in)."""

    time: float  #: In seconds since the line opened.


@dataclass(frozen=True)
class Partial:
    """The words or keys of the turn so far. They may still change."""

    text: str


Event = SpeechStarted | Partial | Result
