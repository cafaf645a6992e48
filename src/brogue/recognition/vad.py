"""Voice activity detection (VAD) by the acoustic model, so noise and music are not speech."""

import numpy as np

from brogue.model import Model

# A frame is speech in so far as some state beats silence by more than this scaled score.
SPEECH_MARGIN = 0.5
MIN_SPEECH = 2.0  # of that excess, summed, before we say that somebody spoke


def lead_over_silence(model: Model, scores: np.ndarray) -> np.ndarray:
    """By how much the best state of each frame beats silence, in the search's units."""
    lead = scores.max(axis=1) - scores[:, model.silent_states].max(axis=1)
    return lead * np.float32(model.decoder_options.acoustic_scale)


class VoiceActivity:
    def __init__(self) -> None:
        self._amount = 0.0
        self._frames = 0

    @property
    def has_speech(self) -> bool:
        return self._amount >= MIN_SPEECH

    def follow(self, over_silence: np.ndarray) -> np.ndarray:
        """The numbers of the next frames that are speech, once there is enough of it to be sure."""
        excess = np.maximum(over_silence - SPEECH_MARGIN, 0)
        self._amount += float(excess.sum())
        first, self._frames = self._frames, self._frames + len(excess)
        return first + np.flatnonzero(excess * self.has_speech)
