"""The two ways that a turn is heard: roughly as it arrives, and in full once it may be over."""

import copy
from typing import Protocol

import numpy as np

from brogue.acoustic.features.base import frame_sizes
from brogue.acoustic.features.live import LiveFeatures
from brogue.model import Model
from brogue.recognition.decoder import MAX_KEPT_SCORES, Decoder, Grammars
from brogue.recognition.result import Result
from brogue.recognition.talker import MainTalker, frame_levels
from brogue.recognition.vad import SPEECH_MARGIN, VoiceActivity
from brogue.recognition.verdict import Verdict

# A step costs about the same whatever its length, so each is as long as it can be. In frames:
SPEECH_STEP = 32  # the end of a word is still known before the shortest usual timeout runs out
QUIET_STEP = 24  # a first sound is still found within 300 ms
ONSET_FRAMES, ONSET_DB = 40, 10.0  # a range of recent levels in which speech may have begun
PAUSE_FRAMES = 24  # after which more silence changes no word, and is not searched
NEW_FRAMES = 14  # in which a word may have begun that the scorer cannot yet tell from silence


class Pass(Protocol):
    """What gives a turn its result: one model's final pass, or an ensemble's."""

    @property
    def arcs(self) -> int: ...

    def listen(self, levels: np.ndarray) -> None:
        """Take the levels of some audio, before its features."""

    def feed(self, features: np.ndarray, last: bool) -> None: ...

    def result(self, threshold: float, seconds: float) -> Result: ...


class FinalPass:
    def __init__(self, model: Model, grammars: Grammars) -> None:
        self.decoder = Decoder(model, grammars)
        self._scoring = model.scorer.start()
        self._talker = MainTalker(model)
        self._activity = VoiceActivity()
        self._gathered: list[np.ndarray] = []
        # Dictation has no answer to protect, and may have several talkers.
        self._follows_talker = all(one.grammar for one in grammars.values())

    @property
    def arcs(self) -> int:
        return self.decoder.arcs

    def listen(self, levels: np.ndarray) -> None:
        self._talker.listen(levels if self._follows_talker else levels[:0])

    def feed(self, features: np.ndarray, last: bool) -> None:
        # The caller may speak after another voice, so scores are gathered before any is judged.
        for scores in self._scoring(features, last):
            self._gathered.append(scores)
            if sum(block.size for block in self._gathered) > MAX_KEPT_SCORES:
                self.advance(np.concatenate(self._gathered))
        if last and self._gathered:
            self.advance(np.concatenate(self._gathered))

    def advance(self, scores: np.ndarray) -> None:
        self._gathered = []
        scores, over_silence = self._talker(scores)
        self._activity.follow(over_silence)
        self.decoder.advance(scores, over_silence)

    def verdict(self, seconds: float, *, refuses: bool = True) -> Verdict:
        return Verdict(self.decoder, self._talker, self._activity.has_speech, seconds, refuses)

    def result(self, threshold: float, seconds: float) -> Result:
        return self.verdict(seconds, refuses=threshold > 0).result(threshold)


class LivePass:
    """Finds the speech, and rough words, in audio that is still arriving."""

    def __init__(self, model: Model, grammars: Grammars) -> None:
        self.decoder = Decoder(model, grammars, is_live=True)
        self.words: tuple[str, ...] = ()
        self._model = model
        self._features = LiveFeatures(model.front_end)
        self._scoring = model.scorer.start_live()
        self._talker = MainTalker(model)
        self._activity = VoiceActivity()
        window, hop = frame_sizes(model.front_end)
        self._hop, self._overlap = hop // model.front_end.stride, window - hop  # a hop of 10 ms
        self._block = model.scorer.live_block
        self._heard = 0  # samples
        self._silent_frames, self._pause_frames = 0, PAUSE_FRAMES // model.stride
        self._unmeasured = np.empty(0, np.float32)  # less than a frame

    def wanted(self, is_urgent: bool) -> int:
        """Samples until the next step, which is as short as it can be if it `is_urgent`."""
        frames = SPEECH_STEP
        if not self._activity.has_speech:
            frames = QUIET_STEP if self._talker.spread(ONSET_FRAMES) < ONSET_DB else 0
        block, overlap = self._block * self._hop, self._overlap
        step = block if is_urgent else max(frames // self._block, 1) * block
        scored = max(self._heard - overlap, 0) // block * block
        return scored + step + overlap - self._heard

    def feed(self, samples: np.ndarray) -> list[tuple[float, float]]:
        """The start and end, in seconds, of each new frame of speech."""
        self._heard += len(samples)
        joined = np.concatenate([self._unmeasured, samples])
        self._talker.listen(levels := frame_levels(joined, self._model.front_end.sample_rate))
        self._unmeasured = joined[len(levels) * self._hop :]
        speech: list[int] = []
        for block in self._scoring(self._features.feed(samples), False):
            scores, over_silence = self._talker(block)
            is_silent = max(over_silence.tolist()) <= SPEECH_MARGIN
            if not (is_silent and self._silent_frames >= self._pause_frames):
                self.decoder.advance(scores, over_silence)
            self._silent_frames = self._silent_frames + len(scores) if is_silent else 0
            speech += self._activity.follow(over_silence).tolist()
        if speech:
            self.words = self.decoder.best_so_far()
        step = self._model.frame_seconds
        return [(frame * step, (frame + 1) * step) for frame in speech]

    def may_be_resuming(self) -> bool:
        """Whether a sound has just begun that is too new for the scorer to know."""
        return self._talker.has_risen(NEW_FRAMES)

    def speech_is_pending(self) -> bool:
        """Whether there is speech in the features that the scorer is still holding back."""
        nothing = np.empty((0, self._model.scorer.dimension), np.float32)
        blocks, talker = copy.copy(self._scoring)(nothing, last=True), copy.copy(self._talker)
        return any((talker(scores)[1] > SPEECH_MARGIN).any() for scores in blocks)
