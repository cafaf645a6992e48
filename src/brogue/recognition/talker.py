"""Follow the main talker: speech far quieter than the caller's is somebody else's."""

import math

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND
from brogue.model import Model
from brogue.recognition.vad import SPEECH_MARGIN
from brogue.util.compiled import kernel

DEPTH_DB = 22.0  # below the caller's level, speech is not the caller's
REACH = 16  # frames of features: a weak consonant belongs to the vowel this near it
LOUD_RANGE_DB = 15.0  # the caller's level is the median of the speech this close to the loudest
SILENCE_LEAD = 10.0  # over every other state, in a frame that is not the caller's
BANG_SECONDS = 0.1  # one loud bang that passes for speech must not silence a quiet caller
RISE_DB = 6.0  # of a new sound over the one before
FLOOR_DB = -90.0


def frame_levels(samples: np.ndarray, rate: int) -> np.ndarray:
    """The power of each 10 ms, in decibels below full scale, without any constant offset."""
    return _levels(np.ascontiguousarray(samples, np.float32), rate // FRAMES_PER_SECOND)


class MainTalker:
    """Turns the scores of other voices into silence's. Its caller is the loudest heard so far."""

    def __init__(self, model: Model) -> None:
        self.levels = np.empty(0, np.float32)  # of all the audio
        self.level = FLOOR_DB  # the caller's
        self._stride, self._scale = model.stride, model.decoder_options.acoustic_scale
        self._silent_states = np.array(model.silent_states)
        self._bang = round(BANG_SECONDS / model.frame_seconds)
        self._speech = np.empty(0, np.float32)  # the level around each frame of speech, sorted
        self._frames = 0

    def listen(self, levels: np.ndarray) -> None:
        """Take the levels of the audio before its scores."""
        self.levels = np.concatenate([self.levels, levels])

    def peak(self, start: int, end: int) -> float:
        """The highest level in these frames of features, or close to them."""
        return _highest(self.levels, start - REACH // 2, end + REACH // 2)

    def spread(self, frames: int) -> float:
        """From the lowest to the highest level in the latest frames."""
        recent = self.levels[-frames:].tolist()
        return max(recent) - min(recent) if recent else 0.0

    def has_risen(self, frames: int) -> bool:
        """Whether the latest frames are as loud as the caller, and louder than those before."""
        end = len(self.levels)
        before = _highest(self.levels, end - 2 * frames, end - frames)
        latest = _highest(self.levels, end - frames, end)
        return latest > max(self.level - DEPTH_DB, before + RISE_DB)

    def __call__(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The next scores, and by how much each frame's best leads silence."""
        scores, silent = np.ascontiguousarray(scores, np.float32), self._silent_states
        over_silence = _lead_over_silence(scores, silent, self._scale)
        first, self._frames = self._frames * self._stride, self._frames + len(scores)
        around, speech, lowest = _levels_around(self.levels, first, self._stride, over_silence)
        if len(speech):
            self._speech = speech = np.concatenate([self._speech, speech])
            speech.sort()
            loudest = speech[-1 - min(len(speech) // 10, self._bang)]
            loud = speech[speech.searchsorted(loudest - LOUD_RANGE_DB) :]
            self.level = float(loud[len(loud) // 2])
        if lowest < self.level - DEPTH_DB:
            scores = scores.copy()
            is_other = around < self.level - DEPTH_DB
            _silence(scores, over_silence, is_other, silent, SILENCE_LEAD / self._scale)
        return scores, over_silence


@kernel
def _levels(samples: np.ndarray, hop: int) -> np.ndarray:
    levels = np.empty(len(samples) // hop, np.float32)
    for frame in range(len(levels)):
        block, total, squares = samples[frame * hop : (frame + 1) * hop], 0.0, 0.0
        for n in range(hop):
            total += block[n]
            squares += block[n] * block[n]
        power = squares / hop - (total / hop) * (total / hop)
        levels[frame] = max(10 * math.log10(max(power, 1e-30)), FLOOR_DB)
    return levels


@kernel
def _highest(levels: np.ndarray, start: int, end: int) -> float:
    highest = FLOOR_DB
    for frame in range(max(start, 0), min(end, len(levels))):
        highest = max(highest, levels[frame])
    return highest


@kernel
def _lead_over_silence(scores: np.ndarray, silent_states: np.ndarray, scale: float) -> np.ndarray:
    """By how much the best state of each frame beats silence, in the search's units."""
    leads = np.empty(len(scores), np.float32)
    for frame in range(len(scores)):
        best = silence = scores[frame, silent_states[0]]
        for state in silent_states:
            silence = max(silence, scores[frame, state])
        for state in range(scores.shape[1]):
            best = max(best, scores[frame, state])
        leads[frame] = (best - silence) * np.float32(scale)
    return leads


@kernel
def _levels_around(
    levels: np.ndarray, first: int, stride: int, over_silence: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The highest level near each frame of scores, those of the plain speech, and the lowest."""
    around = np.empty(len(over_silence), np.float32)
    speech, count, lowest = np.empty(len(over_silence), np.float32), 0, np.inf
    for frame in range(len(around)):
        middle = first + frame * stride + stride // 2
        start = min(middle - REACH, len(levels) - 1)
        around[frame] = level = _highest(levels, start, middle + REACH + 1)
        lowest = min(lowest, level)
        if over_silence[frame] > 2 * SPEECH_MARGIN:
            speech[count], count = level, count + 1
    return around, speech[:count], lowest


@kernel
def _silence(
    scores: np.ndarray,
    over_silence: np.ndarray,
    is_other: np.ndarray,
    silent_states: np.ndarray,
    lead: float,
) -> None:
    """In the frames of other voices, silence takes the best score and leads all the rest."""
    for frame in range(len(scores)):
        if is_other[frame]:
            best = scores[frame, 0]
            for state in range(scores.shape[1]):
                best = max(best, scores[frame, state])
                scores[frame, state] -= np.float32(lead)
            for state in silent_states:
                scores[frame, state] = best
            over_silence[frame] = 0
