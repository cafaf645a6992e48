"""The linear part of echo cancellation: finding the delay, and a short filter around it."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

LEAD_SECONDS, TAIL_SECONDS = 0.004, 0.012  # around the strongest reflection
FITTED_FRAMES = 12
MIN_FRAMES = 4
MIN_CORRELATION = 7.0  # in standard deviations of chance
MAX_LEFT = 0.4  # of the energy, in the frames that fit best
MEMORY = 0.8  # of the evidence from earlier fits
RIDGE = 1e-5
TOP_HERTZ = 3400
SILENCE = 1e-9


class EchoPath(NamedTuple):
    delay: int  # of the first tap, in samples
    taps: np.ndarray
    gain: float  # in energy
    equations: np.ndarray  # that the taps solve, with their right-hand side as a last column

    def echo(self, played: np.ndarray, count: int) -> np.ndarray:
        """What comes back during the last `count` samples of `played`."""
        end = len(played) - self.delay
        return np.convolve(played[end - count - len(self.taps) + 1 : end], self.taps, "valid")


def fit_path(
    played: np.ndarray, heard: np.ndarray, frame: int, rate: int, known: EchoPath | None
) -> EchoPath | None:
    """The path from `played` to `heard`, or a `known` one refined. None if there is no sign of one.

    The two end together, and the first is longer by the longest delay. A frame counts in inverse
    proportion to what the path leaves of it, so the caller's pauses decide.
    """
    lead, tail = round(LEAD_SECONDS * rate), round(TAIL_SECONDS * rate)
    if known:
        delay = known.delay
    elif (strongest := _strongest_delay(played[tail:], heard, frame)) is None:
        return None
    else:
        delay = max(0, strongest - lead)
    source = played[: len(played) - delay][-len(heard) - lead - tail + 1 :]
    windows = sliding_window_view(source, lead + tail)[:, ::-1].reshape(-1, frame, lead + tail)
    frames = heard.reshape(-1, frame)
    drive = _energies(windows[:, :, lead])
    error = _energies(
        frames - known.echo(played, len(heard)).reshape(-1, frame) if known else frames
    )
    best = np.argsort(drive / error)[-FITTED_FRAMES:]
    best = best[drive[best] > 1e-3 * drive.max()]
    if len(best) < MIN_FRAMES:
        return None
    windows, frames, drive, error = windows[best], frames[best], drive[best], error[best]
    for _ in range(1 if known else 2):
        rows = np.dstack([windows, frames]) / np.sqrt(error)[:, None, None]
        rows = rows.reshape(-1, lead + tail + 1)
        equations = (rows.T @ rows)[:-1] + (MEMORY * known.equations if known else 0)
        taps = _solved(equations)
        error = _energies(frames - (echo := windows @ taps))
    if not known and np.sort(error / _energies(frames))[MIN_FRAMES - 1] > MAX_LEFT:
        return None
    response = np.square(np.abs(np.fft.rfft(taps)))[: round(TOP_HERTZ * len(taps) / rate)]
    gain = max(np.median(response), np.median(_energies(echo) / drive))
    return EchoPath(delay, taps, float(gain), equations)


def _solved(equations: np.ndarray) -> np.ndarray:
    gram = equations[:, :-1].astype(np.float64)
    gram += (RIDGE * np.trace(gram) / len(gram) + SILENCE) * np.eye(len(gram))
    return np.linalg.solve(gram, equations[:, -1]).astype(np.float32)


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
