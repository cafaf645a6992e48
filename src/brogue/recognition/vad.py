"""Voice activity detection (VAD) by the acoustic model, so noise and music are not speech."""

import numpy as np

from brogue.util.compiled import kernel

# A frame is speech in so far as some state beats silence by more than this scaled score.
SPEECH_MARGIN = 0.5
MIN_SPEECH = 2.0  # of that excess, summed, before we say that somebody spoke


class VoiceActivity:
    def __init__(self) -> None:
        self._amount = 0.0
        self._frames = 0

    @property
    def has_speech(self) -> bool:
        return self._amount >= MIN_SPEECH

    def follow(self, over_silence: np.ndarray) -> np.ndarray:
        """The numbers of the next frames that are speech, once there is enough of it to be sure."""
        speech, self._amount = _speech_frames(over_silence, self._frames, self._amount)
        self._frames += len(over_silence)
        return speech if self.has_speech else speech[:0]


@kernel
def _speech_frames(over_silence: np.ndarray, first: int, amount: float) -> tuple[np.ndarray, float]:
    speech, count = np.empty(len(over_silence), np.int64), 0
    for frame in range(len(over_silence)):
        if over_silence[frame] > SPEECH_MARGIN:
            amount += over_silence[frame] - SPEECH_MARGIN
            speech[count], count = first + frame, count + 1
    return speech[:count], amount
