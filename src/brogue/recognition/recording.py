"""The audio of one turn. A long one is heard a stretch at a time, and never held whole."""

from collections.abc import Callable

import numpy as np

from brogue.acoustic.features.base import FrontEnd, frame_sizes, in_blocks
from brogue.recognition.own_echo import without_own_echo
from brogue.recognition.passes import Pass
from brogue.recognition.result import Recognition, Result
from brogue.recognition.talker import frame_levels

STRETCH_SECONDS = 120  # a front end that normalises over a recording does so over each of these
CHECKPOINT_FRAMES = 2000
TONE_MARGIN = 0.02  # seconds

Checkpoint = Callable[[], None]  # called as the work goes on, and raises to stop it


class Recording:
    def __init__(
        self,
        front_end: FrontEnd,
        begin_pass: Callable[[], Pass],
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.length = 0  # in samples
        self._front_end, self._begin_pass = front_end, begin_pass
        self._rate, self._checkpoint = front_end.sample_rate, checkpoint
        self._blocks = [np.empty(0, np.float32)]
        self._held = 0
        self._tones: list[tuple[float, float]] = []
        self._pass: Pass | None = None  # over the stretches that are no longer held

    @property
    def seconds(self) -> float:
        return self.length / self._rate

    @property
    def is_held(self) -> bool:
        """Whether all of it is still here, so that it can be recognized more than once."""
        return self._pass is None

    @property
    def samples(self) -> np.ndarray:
        """Those that are still held."""
        if len(self._blocks) > 1:
            self._blocks = [np.concatenate(self._blocks)]
        return self._blocks[0]

    def add(self, samples: np.ndarray) -> None:
        """The last stretch takes what is left over, so under two stretches stay in one piece."""
        self._blocks.append(samples)
        self.length, self._held = self.length + len(samples), self._held + len(samples)
        size = STRETCH_SECONDS * self._rate
        while self._held >= 2 * size:
            window, hop = frame_sizes(self._front_end)
            self._pass = self._pass or self._begin_pass()
            stretch = self._without_tones(self.samples[: size + window - hop])
            self._hear(self._pass, without_own_echo(stretch, self._rate), size)
            self._blocks, self._held = [self.samples[size:]], self._held - size

    def mute(self, start: float, end: float) -> None:
        """Between these times there is a key's tone, which a model might take for a word."""
        self._tones.append((start - TONE_MARGIN, end + TONE_MARGIN))

    def recognize(self, threshold: float) -> Recognition:
        window, _ = frame_sizes(self._front_end)
        if self.is_held and not (self._held >= window and self.samples.any()):
            return Recognition(Result("noinput", reason="no_speech"), self.seconds, 0)
        samples = self._without_tones(self.samples)
        if self._pass:
            return self._finish(self._pass, without_own_echo(samples, self._rate), threshold)
        first = self._finish(self._begin_pass(), samples, threshold)
        # An echo repeats words, so one word alone has none that matters.
        if (
            " " in first.result.heard
            and (voice := without_own_echo(samples, self._rate)) is not samples
        ):
            return self._finish(self._begin_pass(), voice, threshold)
        return first

    def _finish(self, final: Pass, samples: np.ndarray, threshold: float) -> Recognition:
        self._hear(final, samples, None)
        return Recognition(final.result(threshold, self.seconds), self.seconds, final.arcs)

    def _without_tones(self, samples: np.ndarray) -> np.ndarray:
        """For samples that start where those held do."""
        first = self.length - self._held
        samples = samples.copy() if self._tones else samples
        for span in self._tones:
            samples[slice(*(max(round(time * self._rate) - first, 0) for time in span))] = 0
        return samples

    def _hear(self, final: Pass, samples: np.ndarray, size: int | None) -> None:
        """Samples past `size` only fill the last frames' windows. With no size, none follow."""
        final.listen(frame_levels(samples[:size], self._rate))
        pieces = in_blocks(self._front_end(samples), CHECKPOINT_FRAMES)
        for features in pieces:
            if self._checkpoint:
                self._checkpoint()
            final.feed(features, last=size is None and features is pieces[-1])
