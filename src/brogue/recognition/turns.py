"""A line that stays open: one turn after another, with no audio lost between them."""

from dataclasses import replace
from importlib.resources import files

from brogue import audio
from brogue.recognition.engine import Engine
from brogue.recognition.result import Result
from brogue.recognition.stream import Stream, Timeouts

SAMPLE = files("brogue") / "data" / "sample.wav"
SAMPLE_BYTES = 2


def warm_up(engine: Engine) -> None:
    """Compile the kernels and load the network now, and not while the first caller speaks."""
    rate = engine.front_end.sample_rate
    stream = Stream(engine, rate, Timeouts())
    stream.feed(audio.load(SAMPLE.read_bytes(), rate))
    stream.finish()


class Turns:
    """Results for 16-bit PCM, with word times counted from when the line opened, plus `start`."""

    def __init__(
        self, engine: Engine, sample_rate: int, timeouts: Timeouts, start: float = 0.0
    ) -> None:
        self._engine, self._sample_rate, self._timeouts = engine, sample_rate, timeouts
        self._begin(start)

    @property
    def partial(self) -> str:
        return self._stream.partial

    @property
    def wanted_bytes(self) -> int:
        """How much more audio it takes for anything to change."""
        return self._bytes(self._stream.wanted)

    def feed(self, pcm: bytes) -> list[Result]:
        """The results of the turns that ended in this audio."""
        results = []
        while result := self._hear(pcm):
            results.append(self._placed(result))
            pcm = self._unheard
            self._begin(self._start + self._stream.seconds)
        return results

    def finish(self) -> Result:
        """End the turn now. Any later audio starts another."""
        result = self._placed(self._stream.finish())
        self._begin(self._start + self._stream.seconds)
        return result

    def _begin(self, start: float) -> None:
        self._stream = Stream(self._engine, self._sample_rate, self._timeouts)
        self._start = start
        self._unheard = b""  # given to the stream, but not yet part of its turn

    def _hear(self, pcm: bytes) -> Result | None:
        before = self._bytes(self._stream.seconds)
        result = self._stream.feed(pcm)
        self._unheard = (self._unheard + pcm)[self._bytes(self._stream.seconds) - before :]
        return result

    def _bytes(self, seconds: float) -> int:
        return SAMPLE_BYTES * round(seconds * self._sample_rate)

    def _placed(self, result: Result) -> Result:
        words = tuple(
            replace(word, start=self._since_opening(word.start), end=self._since_opening(word.end))
            for word in result.words
        )
        return replace(result, words=words)

    def _since_opening(self, seconds: float) -> float:
        return round(self._start + seconds, 3)
