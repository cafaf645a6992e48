"""The nonlinear part of echo cancellation: hiding whatever could be echo, filtered or not."""

import numpy as np

BAND_EDGES = (150, 500, 900, 1400, 2100, 2900, 3800)  # Hz
MAX_GAIN = 10 ** (-16 / 10)  # of the echo, until the line shows less; MARGIN comes on top
MARGIN = 10 ** (9 / 10)
FORGETTING = 10 ** (0.06 / 10)  # for each frame
SPAN_FRAMES = 5  # longer than a lost packet, and than the error in a delay of whole frames
ONSET_FRAMES, HANGOVER_FRAMES, PAUSE_FRAMES = 6, 6, 50
CALLER_RANGE = 10 ** (-20 / 10)
ABOVE_NOISE = 8.0
RINGING, SPREAD = 0.4, 0.003
MIN_REMAINDER = 0.5
SILENCE = 1e-12


class EchoGate:
    """Replaces each frame that holds no more than echo with the line's noise.

    An echo can be no louder than what is heard, so each quiet frame sets a bound on the gain at
    every delay. That needs no filter to converge, and nothing that the caller says can lower it.
    """

    def __init__(self, rate: int, frame: int, delays: int) -> None:
        self._window = np.hanning(frame + 2)[1:-1].astype(np.float32)
        self._band = np.digitize(np.fft.rfftfreq(frame, 1 / rate), BAND_EDGES[1:-1])
        bands = np.arange(len(BAND_EDGES) - 1)
        self._means = (self._band[:, None] == bands) / np.bincount(
            self._band, minlength=len(bands)
        ).clip(1)
        self._played = np.full((delays + SPAN_FRAMES, len(bands)), SILENCE)  # the latest first
        self._heard = np.full((SPAN_FRAMES, len(bands)), np.inf)
        self._gains = np.full((delays, len(bands)), MAX_GAIN)
        self._ringing = np.zeros(len(bands))
        self._loud_frames = 0
        self._level: np.ndarray | None = None
        self._noise = np.full(len(bands), np.inf)
        self._remainder = 1.0  # the share of the echo that the filter leaves
        self._since_caller = PAUSE_FRAMES
        self._caller_level = 0.0
        self._doubtful: list[tuple[np.ndarray, np.ndarray]] = []
        self._random = np.random.default_rng(0)

    @property
    def hears_caller(self) -> bool:
        return self._since_caller < PAUSE_FRAMES

    def expect_anything(self) -> None:
        """The path may have changed."""
        self._gains[:] = np.maximum(self._gains.max(axis=0), self._gains)

    def __call__(
        self, played: np.ndarray, heard: np.ndarray, cleaned: np.ndarray, is_filtered: bool
    ) -> np.ndarray:
        spectra = np.fft.rfft(np.stack([played, heard, cleaned]) * self._window)
        source, before, after = (spectra.real**2 + spectra.imag**2) @ self._means + SILENCE
        bound = self._echo_bound(source, before)
        noise = self._track_noise(after)
        echo = bound * (min(1.0, 4 * self._remainder) if is_filtered else 1.0)
        loudest = MARGIN * np.maximum(echo, MIN_REMAINDER * bound) + 3 * ABOVE_NOISE * noise
        self._loud_frames = self._loud_frames + 1 if (after > loudest).any() else 0
        self._since_caller += 1
        if self._is_caller(after, echo, noise):
            self._since_caller = 0
        if self._since_caller < HANGOVER_FRAMES:
            return np.concatenate([self.release(hidden=False), cleaned])
        if is_filtered and before.sum() > ABOVE_NOISE * noise.sum():
            left = after.sum() / before.sum()
            if left < self._remainder or not self.hears_caller:
                self._remainder += 0.3 * (left - self._remainder)
        if not (np.minimum(after / ABOVE_NOISE, MARGIN * echo) > noise / 2).any():
            noise_alone = cleaned
        else:
            noise_alone = self._comfort_noise(np.minimum(noise, after))
        self._doubtful.append((cleaned, noise_alone))
        return self._doubtful.pop(0)[1] if len(self._doubtful) > ONSET_FRAMES else cleaned[:0]

    def release(self, hidden: bool = True) -> np.ndarray:
        """The frames that wait in case they turn out to be the faint start of a word."""
        frames, self._doubtful = [pair[hidden] for pair in self._doubtful], []
        return np.concatenate([np.empty(0, np.float32), *frames])

    def _is_caller(self, energies: np.ndarray, echo: np.ndarray, noise: np.ndarray) -> bool:
        """It takes more to begin than to go on."""
        total = energies.sum()
        if self._loud_frames >= 2:
            self._caller_level = max(total, 0.98 * self._caller_level * self.hears_caller)
            return True
        return self.hears_caller and bool(
            total > CALLER_RANGE * self._caller_level
            or (energies > echo + ABOVE_NOISE * noise).any()
        )

    def _echo_bound(self, played: np.ndarray, heard: np.ndarray) -> np.ndarray:
        self._played[1:], self._played[0] = self._played[:-1], played
        self._heard[1:], self._heard[0] = self._heard[:-1], heard
        delays, middle = len(self._gains), SPAN_FRAMES // 2
        evidence = self._heard.max(axis=0) / self._played[middle : middle + delays]
        self._gains = np.minimum(np.minimum(self._gains * FORGETTING, evidence), MAX_GAIN)
        # A delay is not whole frames, a room rings on, and a codec spreads noise over the bands.
        nearby = np.maximum(self._played[:delays], self._played[1 : delays + 1])
        nearby[1:] = np.maximum(nearby[1:], self._played[: delays - 1])
        bound = (self._gains * nearby).max(axis=0)
        self._ringing = np.maximum(RINGING * self._ringing, bound + SPREAD * bound.max())
        return self._ringing

    def _track_noise(self, energies: np.ndarray) -> np.ndarray:
        self._level = energies if self._level is None else 0.7 * self._level + 0.3 * energies
        self._noise = np.minimum(self._noise * FORGETTING, 1.3 * self._level)
        return self._noise

    def _comfort_noise(self, energies: np.ndarray) -> np.ndarray:
        white = np.fft.rfft(self._random.standard_normal(len(self._window), np.float32))
        gains = np.sqrt(energies / np.square(self._window).sum()).astype(np.float32)
        return np.fft.irfft(white * gains[self._band], len(self._window))
