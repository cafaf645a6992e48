"""One live caller: partial words as they come, and a result when the caller has finished."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from brogue.acoustic.features.base import frame_sizes
from brogue.acoustic.features.live import LiveFeatures
from brogue.audio import Resampler
from brogue.errors import BrogueError
from brogue.recognition.decoder import Decoding
from brogue.recognition.engine import Engine
from brogue.recognition.result import Result

SURE = 0.8  # an answer less sure than this waits to see whether the caller goes on


@dataclass(frozen=True)
class Timeouts:
    """VoiceXML's timeouts, in seconds of audio. `math.inf` turns one off."""

    no_input: float = 7.0  # for the caller to start
    complete: float = 0.45  # of silence after an answer that nothing could be added to
    incomplete: float = 2.2  # of silence after anything else
    max_speech: float = 60.0

    def __post_init__(self) -> None:
        if not all(seconds > 0 for seconds in astuple(self)):
            raise BrogueError(f"every timeout must be more than 0 seconds: {self}")


class Stream:
    """One turn of one caller. Use it from one thread at a time.

    A live search gives the partial words and finds the end of the turn. Then the turn is
    recognized as a whole, so the result is just what its recording would give.
    """

    def __init__(self, engine: Engine, sample_rate: int, timeouts: Timeouts) -> None:
        front_end = engine.front_end
        self._engine, self._timeouts = engine, timeouts
        self._resampler = Resampler(sample_rate, front_end.sample_rate)
        self._features = LiveFeatures(front_end)
        self._decoding = Decoding(engine.decoders[0], live=True)
        window, hop = frame_sizes(front_end)
        self._block = hop * engine.decoders[0].model.scorer.live_block  # samples between scores
        self._overlap = window - hop
        self._next_step = self._block + self._overlap
        self._waiting = np.empty(0, np.float32)
        self._heard = 0  # samples
        self._recording: list[np.ndarray] = []
        self._checked = 0.0  # the end of the speech that was last found not to be a whole answer
        self._words: tuple[int, tuple[str, ...]] = (0, ())  # with the frames they were found at
        self._nearly_final: tuple[tuple[str, ...], bool] | None = None  # for these words
        self._result: Result | None = None

    @property
    def partial(self) -> str:
        """The words so far. They may still change."""
        return self._result.text if self._result else " ".join(self._words_so_far())

    @property
    def seconds(self) -> float:
        """How much audio the turn has taken."""
        return self._heard / self._engine.front_end.sample_rate

    @property
    def wanted(self) -> float:
        """Seconds of audio until the next decision. A busy caller can gather that much first."""
        return (self._next_step - len(self._waiting)) / self._engine.front_end.sample_rate

    def feed(self, pcm: bytes | np.ndarray) -> Result | None:
        """Take 16-bit PCM or an array. Once the caller has finished, return the result."""
        if self._result is None:
            self._take(self._resampler.feed(pcm))
        return self._result

    def finish(self) -> Result:
        """The line has closed: return the result for what was heard."""
        if self._result is None:
            self._take(self._resampler.finish())
        if self._result is None:
            self._record(self._waiting)
            self._result = self._recognize()
        return self._result

    def _take(self, samples: np.ndarray) -> None:
        self._waiting = np.concatenate([self._waiting, samples])
        while self._result is None and len(self._waiting) >= self._next_step:
            step, self._waiting = np.split(self._waiting, [self._next_step])
            self._record(step)
            self._decoding.feed(self._features.feed(step))
            self._result = self._ending()
            self._next_step = self._until_next_decision()

    def _until_next_decision(self) -> int:
        """In samples. Nothing changes until there are new scores, or a timeout runs out.

        So decisions fall at the same points in the audio, however it was cut up.
        """
        decoding, timeouts = self._decoding, self._timeouts
        to_scores = self._block - (self._heard - self._overlap) % self._block
        if not decoding.heard_speech:
            deadlines = [timeouts.no_input]
        else:
            deadlines = [decoding.speech_start + timeouts.max_speech]
            deadlines.append(decoding.speech_end + timeouts.incomplete)
            if self._may_be_final():
                deadlines.append(decoding.speech_end + timeouts.complete)
        rate = self._engine.front_end.sample_rate
        waits = [(due - self.seconds) * rate + 2 for due in deadlines if due > self.seconds]
        return int(min([to_scores, *waits]))

    def _record(self, samples: np.ndarray) -> None:
        self._heard += len(samples)
        self._recording.append(samples)

    def _ending(self) -> Result | None:
        """The result, if the turn ends here."""
        decoding, timeouts = self._decoding, self._timeouts
        if not decoding.heard_speech:
            is_late = self.seconds >= timeouts.no_input and not decoding.speech_is_pending()
            return self._recognize() if is_late else None
        if self.seconds - decoding.speech_start >= timeouts.max_speech:
            return self._recognize()
        quiet = self.seconds - decoding.speech_end
        if quiet < min(timeouts.complete, timeouts.incomplete):
            return None
        may_be_final = self._checked != decoding.speech_end and self._may_be_final()
        timeout = timeouts.complete if may_be_final else timeouts.incomplete
        if quiet < timeout or decoding.speech_is_pending():
            return None
        result = self._recognize()
        if may_be_final and not self._is_surely_final(result):
            self._checked = decoding.speech_end
            return None
        return result

    def _may_be_final(self) -> bool:
        words = self._words_so_far()
        if self._nearly_final is None or self._nearly_final[0] != words:
            # The live search can be a word out. But with rejection off, the whole turn would be
            # forced to fit, and could not tell.
            near = [words[:-1], words + words[-1:]] if self._engine.threshold else []
            self._nearly_final = (words, any(map(self._is_final, [words, *near])))
        return self._nearly_final[1]

    def _is_surely_final(self, result: Result) -> bool:
        """In a pause before the last digit, a doubtful sound may have been counted in its place."""
        is_sure = result.confidence >= SURE or not self._engine.threshold
        return is_sure and self._is_final(result.text.split())

    def _is_final(self, words: Sequence[str]) -> bool:
        grammar = self._engine.grammar
        return grammar is not None and grammar.progress(words) == "final"

    def _words_so_far(self) -> tuple[str, ...]:
        search = self._decoding.search
        if self._words[0] != search.frames and self._decoding.heard_speech:
            path = search.best_so_far()
            self._words = (search.frames, path.words if path else ())
        return self._words[1]

    def _recognize(self) -> Result:
        return self._engine.hear(self._recording).result
