"""The nonlinear part of echo cancellation: hiding whatever could be echo, filtered or not."""

from typing import NamedTuple

import numpy as np

from brogue.audio.echo_bound import FORGETTING, SILENCE, EchoBound

BAND_EDGES = (500, 900, 1400, 2100, 2900)  # Hz
MARGIN = 10 ** (9 / 10)  # over the echo's bound, for the caller to begin
ABOVE_NOISE = 8.0
MIN_REMAINDER = 0.15  # a filter is never trusted to remove more, when the caller is yet to begin
WRONG_PATH = 1.5
CALLER_RANGE = 10 ** (-20 / 10)  # of a caller's sounds, below the loudest
LOUD_FRAMES, ONSET_FRAMES, HANGOVER_FRAMES, PAUSE_FRAMES = 2, 6, 6, 50


class _Held(NamedTuple):
    """A frame that may yet turn out to be the start of the caller's speech."""

    samples: np.ndarray
    hidden: np.ndarray
    energies: np.ndarray


class EchoGate:
    """Replaces each frame that holds no more than echo with the line's noise."""

    def __init__(self, rate: int, frame: int, delays: int) -> None:
        self._window = np.hanning(frame + 2)[1:-1].astype(np.float32)
        self._band = np.digitize(np.fft.rfftfreq(frame, 1 / rate), BAND_EDGES)
        members = self._band[:, None] == np.unique(self._band)
        self._means = members / members.sum(axis=0)
        self.bound = EchoBound(delays, members.shape[1])
        self._level: np.ndarray | None = None
        self._noise = np.full(members.shape[1], np.inf)
        self._before = self._after = SILENCE  # the echo's recent energy, and what the filter left
        self._loud_frames, self._since_caller, self._caller_level = 0, PAUSE_FRAMES, 0.0
        self._held: list[_Held] = []
        self._patience = delays  # frames that it may hold, while it knows nothing of the line
        self._random = np.random.default_rng(0)

    @property
    def hears_caller(self) -> bool:
        return self._since_caller < PAUSE_FRAMES

    def __call__(
        self, played: np.ndarray, heard: np.ndarray, cleaned: np.ndarray, is_filtered: bool
    ) -> np.ndarray:
        """Take a frame, and return any that are ready."""
        spectra = np.fft.rfft(np.array([played, heard, cleaned]) * self._window)
        source, before, after = np.square(np.abs(spectra)) @ self._means + SILENCE
        # A filter adds energy from the moment that the delay jumps, as when playing stalls.
        if after.sum() > WRONG_PATH * before.sum() and not self.hears_caller:
            self.bound.widen()
            cleaned, after, is_filtered = heard, before, False
        bound, noise = self.bound(source, before), self._track_noise(after)
        remainder = min(1.0, 4 * self._after / self._before) if is_filtered else 1.0
        is_caller = self._is_caller(after, bound, remainder, ABOVE_NOISE * noise)
        self._since_caller = 0 if is_caller else self._since_caller + 1
        if self._since_caller < HANGOVER_FRAMES:
            held, self._held = self._held, []
            return np.concatenate([*(frame.samples for frame in held), cleaned])
        if is_filtered and not self.hears_caller:
            self._before = 0.95 * self._before + before.sum()
            self._after = 0.95 * self._after + after.sum()
        echo = MARGIN * max(remainder, MIN_REMAINDER) * bound
        is_audible = (np.minimum(after / ABOVE_NOISE, echo) > noise / 2).any()
        hidden = self._comfort_noise(np.minimum(noise, after)) if is_audible else cleaned
        if is_audible and self._held and self._held[-1].hidden is self._held[-1].samples:
            # The window hides a sound that starts at the very end of a frame.
            self._held[-1] = self._held[-1]._replace(hidden=self._comfort_noise(noise))
        self._held.append(_Held(cleaned, hidden, after))
        self._patience -= bool(
            self._patience and (is_audible or len(self._held) > ONSET_FRAMES + 1)
        )
        is_in_doubt = self._patience and any(one.hidden is not one.samples for one in self._held)
        return self.release(keep=len(self._held) if is_in_doubt else ONSET_FRAMES)

    def learn_path(self, delay: int, gain: float) -> None:
        """What was held in doubt was the caller, if it is too loud for this path."""
        loudest = MARGIN * self.bound.narrow(delay, gain) + ABOVE_NOISE * self._noise
        loud = [at for at, frame in enumerate(self._held) if (frame.energies > loudest).any()]
        if len(loud) >= LOUD_FRAMES:
            for at in range(max(0, loud[0] - ONSET_FRAMES), len(self._held)):
                self._held[at] = self._held[at]._replace(hidden=self._held[at].samples)
            self._since_caller = HANGOVER_FRAMES
            self._caller_level = max(frame.energies.sum() for frame in self._held)
        self._patience = 0

    def release(self, keep: int = 0) -> np.ndarray:
        ready = max(0, len(self._held) - keep)
        frames, self._held = self._held[:ready], self._held[ready:]
        return np.concatenate([self._window[:0], *(frame.hidden for frame in frames)])

    def _is_caller(
        self, energies: np.ndarray, bound: np.ndarray, remainder: float, noise: np.ndarray
    ) -> bool:
        """It takes more to begin than to go on."""
        is_loud = (energies > MARGIN * max(remainder, MIN_REMAINDER) * bound + 3 * noise).any()
        self._loud_frames = self._loud_frames + 1 if is_loud else 0
        total = energies.sum()
        if self._loud_frames >= LOUD_FRAMES:
            self._caller_level = max(total, 0.98 * self._caller_level * self.hears_caller)
            return True
        return self.hears_caller and bool(
            total > CALLER_RANGE * self._caller_level
            or (energies > remainder * bound + noise).any()
        )

    def _track_noise(self, energies: np.ndarray) -> np.ndarray:
        self._level = energies if self._level is None else 0.7 * self._level + 0.3 * energies
        self._noise = np.minimum(self._noise * FORGETTING, 1.3 * self._level)
        return self._noise

    def _comfort_noise(self, energies: np.ndarray) -> np.ndarray:
        white = np.fft.rfft(self._random.standard_normal(len(self._window), np.float32))
        gains = np.sqrt(energies / np.square(self._window).sum()).astype(np.float32)
        return np.fft.irfft(white * gains[self._band], len(self._window))
