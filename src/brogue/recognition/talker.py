"""Follow the main talker: speech far quieter than the caller's is somebody else's."""

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND
from brogue.model import Model
from brogue.recognition.vad import SPEECH_MARGIN, lead_over_silence

DEPTH_DB = 22.0  # below the caller's level, speech is not the caller's
REACH_SECONDS = 0.16  # a weak consonant belongs to the vowel this near it
LOUD_RANGE_DB = 15.0  # the caller's level is the median of the speech this close to the loudest
SILENCE_LEAD = 10.0  # over every other state, in a frame that is not the caller's
FLOOR_DB = -90.0


def frame_levels(samples: np.ndarray, rate: int) -> np.ndarray:
    """The power of each 10 ms, in decibels below full scale, without any constant offset."""
    hop = rate // FRAMES_PER_SECOND
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    power = np.einsum("ij,ij->i", frames, frames) / hop - np.square(frames.sum(axis=1) / hop)
    return 10 * np.log10(np.maximum(power, 10 ** (FLOOR_DB / 10)))


class MainTalker:
    """Turns the scores of other voices into silence's. Its caller is the loudest heard so far."""

    def __init__(self, model: Model) -> None:
        self.levels = np.empty(0, np.float32)  # of all the audio
        self.level = FLOOR_DB  # the caller's
        self._model = model
        self._speech = np.empty(0, np.float32)  # the level around each frame of speech
        self._frames = 0

    def listen(self, levels: np.ndarray) -> None:
        """Take the levels of the audio before its scores."""
        self.levels = np.concatenate([self.levels, levels])

    def peak(self, start: int, end: int) -> float:
        """The highest level in these frames of features, or close to them."""
        reach = round(REACH_SECONDS * FRAMES_PER_SECOND) // 2
        return float(self.levels[max(start - reach, 0) : end + reach].max(initial=FLOOR_DB))

    def __call__(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The next scores, and by how much each frame's best leads silence."""
        model, around = self._model, self._levels_around(len(scores))
        over_silence = lead_over_silence(model, scores)
        if (is_speech := over_silence > 2 * SPEECH_MARGIN).any():
            speech = np.sort(np.concatenate([self._speech, around[is_speech]]))
            # One loud bang that passes for speech must not silence a quiet caller.
            loudest = speech[-1 - min(len(speech) // 10, round(0.1 / model.frame_seconds))]
            self._speech = speech
            loud = speech[np.searchsorted(speech, loudest - LOUD_RANGE_DB) :]
            self.level = float(loud[len(loud) // 2])
        others = np.flatnonzero(around < self.level - DEPTH_DB)
        if len(others):
            scores = scores.copy()
            best = scores[others].max(axis=1, keepdims=True)
            silence = np.ix_(others, model.silent_states)
            scores[others] -= SILENCE_LEAD / model.decoder_options.acoustic_scale
            scores[silence], over_silence[others] = best, 0
        return scores, over_silence

    def _levels_around(self, count: int) -> np.ndarray:
        stride, reach = self._model.scorer.stride, round(REACH_SECONDS * FRAMES_PER_SECOND)
        middles = (self._frames + np.arange(count)) * stride + stride // 2
        self._frames += count
        if not len(self.levels):
            return np.full(count, FLOOR_DB, np.float32)
        return self.levels.take(middles[:, None] + np.arange(-reach, reach + 1), mode="clip").max(1)
