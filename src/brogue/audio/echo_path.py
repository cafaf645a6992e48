"""The linear part of echo cancellation: finding the delay, and a short filter around it."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

LEAD_SECONDS, TAIL_SECONDS = 0.004, 0.012  # around the strongest reflection
FITTED_FRAMES = 12
MIN_FRAMES = 4
MIN_CORRELATION = 7.0  # in standard deviations of chance
MAX_LEFT = 0.4  # of the energy, in the frames that fit best
RIDGE = 1e-5
SILENCE = 1e-9


class EchoPath(NamedTuple):
    delay: int  # of the first tap, in samples
    taps: np.ndarray

    def echo(self, played: np.ndarray, count: int) -> np.ndarray:
        """What comes back during the last `count` samples of `played`."""
        end = len(played) - self.delay
        return np.convolve(played[end - count - len(self.taps) + 1 : end], self.taps, "valid")


def fit_path(played: np.ndarray, heard: np.ndarray, frame: int, rate: int) -> EchoPath | None:
    """The path from `played` to `heard`, which end together. The first is longer by the most delay.

    Frames count in inverse proportion to their energy, so those in which the caller is silent
    decide, however much the caller says.
    """
    lead, tail = round(LEAD_SECONDS * rate), round(TAIL_SECONDS * rate)
    delay = _strongest_delay(played[tail:], heard, frame)
    if delay is None:
        return None
    delay = max(0, delay - lead)
    end = len(played) - delay
    source = played[end - len(heard) - lead - tail + 1 : end]
    windows = sliding_window_view(source, lead + tail)[:, ::-1].reshape(-1, frame, lead + tail)
    frames = heard.reshape(-1, frame)
    drive, level = _energies(windows[:, :, lead]), _energies(frames)
    best = np.argsort(drive / level)[-FITTED_FRAMES:]
    best = best[drive[best] > 1e-3 * drive.max()]
    if len(best) < MIN_FRAMES:
        return None
    windows, frames, error = windows[best], frames[best], level[best]
    for _ in range(2):  # the second fit weighs each frame by what the first left of it
        scale = (error**-0.5)[:, None]
        rows = (windows * scale[..., None]).reshape(-1, lead + tail)
        gram = (rows.T @ rows).astype(np.float64)
        gram += RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
        taps = np.linalg.solve(gram, rows.T @ (frames * scale).ravel()).astype(np.float32)
        error = _energies(frames - windows @ taps)
    explains = np.sort(error / level[best])[MIN_FRAMES - 1] < MAX_LEFT
    return EchoPath(delay, taps) if explains else None


def _energies(frames: np.ndarray) -> np.ndarray:
    return np.vecdot(frames, frames) + np.float32(SILENCE)


def _evened(samples: np.ndarray, hop: int) -> np.ndarray:
    """With one level at all times and frequencies, so that echo shows wherever speech does not."""
    window = np.sin(np.linspace(0, np.pi, 2 * hop, dtype=np.float32))
    spectra = np.fft.rfft(sliding_window_view(samples, 2 * hop)[::hop] * window)
    pieces = np.fft.irfft(spectra / (np.abs(spectra) + SILENCE)) * window
    evened = np.zeros_like(samples)
    evened[:-hop] += pieces[:, :hop].ravel()
    evened[hop:] += pieces[:, hop:].ravel()
    return evened


def _strongest_delay(played: np.ndarray, heard: np.ndarray, frame: int) -> int | None:
    """By cross-correlation with the phase transform, which pitch periods do not mislead."""
    evened = _evened(heard, frame)
    size = 1 << len(played).bit_length()
    cross = np.fft.rfft(played, size) * np.fft.rfft(evened, size).conj()
    magnitude = np.abs(cross)
    cross /= magnitude + 1e-3 * magnitude.mean() + SILENCE
    by_delay = np.abs(np.fft.irfft(cross)[len(played) - len(heard) :: -1])
    delay = int(by_delay.argmax())
    return (
        delay if by_delay[delay] > MIN_CORRELATION * np.sqrt(np.square(by_delay).mean()) else None
    )
