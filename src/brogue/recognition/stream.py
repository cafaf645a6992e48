"""One turn of a live call, for a program that would rather ask than handle events."""

from brogue.recognition.line import Audio
from brogue.recognition.result import Result
from brogue.recognition.session import Session


class Stream:
    """One turn of one caller, from `Recognizer.stream`. Use it from one thread at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def speaking(self) -> bool:
        """Whether the caller has begun to speak or to key: the moment to stop the prompt."""
        return self._session.speaking

    @property
    def partial(self) -> str:
        """The words or keys so far. They may still change."""
        return self._result.text if self._result else self._session.partial

    @property
    def seconds(self) -> float:
        """How much audio the turn has taken."""
        return self._session.seconds

    def feed(self, pcm: Audio) -> Result | None:
        """Take encoded bytes or an array. Once the caller has finished, return the result."""
        self._session.feed(pcm)
        return self._result

    def press(self, key: str) -> Result | None:
        """Take a key that arrived out of band. Returns what `feed` does."""
        self._session.press(key)
        return self._result

    def play(self, pcm: Audio) -> None:
        """Take what the caller is being played, so that its echo is never taken for the caller."""
        self._session.play(pcm)

    def stop_playing(self) -> None:
        """The rest of what was given to `play` will not be played, as after a barge-in."""
        self._session.stop_playing()

    def finish(self) -> Result:
        """The line has closed: return the result for what was heard."""
        self._session.finish()
        assert self._result is not None
        return self._result

    @property
    def _result(self) -> Result | None:
        return self._session.latest.result if self._session.latest else None
