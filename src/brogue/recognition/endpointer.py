"""Endpointing: when a caller's turn is over. It knows only times, and needs no model."""

from dataclasses import astuple, dataclass

from brogue.errors import BrogueError

# Callers keep their pace, so a silence ends an answer only once it outlasts their own pauses.
PACE_FACTOR = 1.25
PACE_SECONDS = 0.1


@dataclass(frozen=True)
class Timeouts:
    """VoiceXML's timeouts, in seconds of audio. `math.inf` turns one off."""

    no_input: float = 7.0  #: For the caller to start.
    complete: float = 0.45  #: The least silence after an answer that nothing could be added to.
    incomplete: float = 2.2  #: Silence after any other speech.
    max_speech: float = 60.0  #: From the start of the speech.
    between_keys: float = 3.0  #: After a key that another could follow.

    def __post_init__(self) -> None:
        if not all(isinstance(seconds, int | float) and seconds > 0 for seconds in astuple(self)):
            raise BrogueError(f"every timeout must be more than 0 seconds: {self}")


class Endpointer:
    """The times of one turn's speech and keys, in seconds from its start."""

    def __init__(self, timeouts: Timeouts) -> None:
        self.start: float | None = None  # of the speech or the keys
        self.end = 0.0
        self._timeouts = timeouts
        self._prompt_end = self._longest_pause = 0.0
        self._is_keyed = False

    def prompt(self, end: float) -> None:
        """The caller is not late until some time after they have heard the question."""
        self._prompt_end = max(end, 0.0)

    def speech(self, start: float, end: float) -> None:
        """Once a caller has begun to key, only keys keep the turn open."""
        if self._is_keyed:
            return
        if self.start is None:
            self.start = start
        else:
            self._longest_pause = max(self._longest_pause, start - self.end)
        self.end = end

    def key(self, time: float) -> None:
        self.start = time if self.start is None else self.start
        self.end, self._is_keyed = time, True

    @property
    def cut_off(self) -> float:
        """When the turn ends even if the caller has not stopped."""
        if self.start is None:
            return self._prompt_end + self._timeouts.no_input
        return self.start + self._timeouts.max_speech

    def deadline(self, is_final: bool) -> float:
        """When the turn ends unless more comes. An answer is final if nothing can follow it."""
        timeouts = self._timeouts
        if self.start is None:
            return self.cut_off
        if self._is_keyed:
            wait = 0.0 if is_final else timeouts.between_keys
        elif is_final:
            own_pace = PACE_FACTOR * self._longest_pause + PACE_SECONDS
            wait = max(timeouts.complete, min(own_pace, timeouts.incomplete))
        else:
            wait = timeouts.incomplete
        return min(self.end + wait, self.cut_off)
