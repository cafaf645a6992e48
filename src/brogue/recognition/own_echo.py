"""Remove a delayed copy of the caller's own voice, which would say their last digit again."""

import numpy as np

MIN_DELAY, MAX_DELAY = 0.08, 1.0  # seconds. A shorter echo only colours the voice.
ANALYSED_SECONDS = 3
MIN_PEAK = 7.5  # standard deviations of the cepstrum
TAPS = 17  # of the echo's path, around its delay
# A recorded word that is played twice is a peak too, but its gain is about 0 or 1.
MIN_GAIN, MAX_GAIN = 0.02, 0.9
BLOCK = 200  # samples that share a weight


def without_own_echo(samples: np.ndarray, rate: int) -> np.ndarray:
    """The same array, if there is none."""
    start = _loudest_stretch(samples, rate)
    part = samples[start : start + ANALYSED_SECONDS * rate]
    if (found := _cepstral_peak(part, rate)) is None:
        return samples
    lag, path = found
    for _ in range(3):
        path = _refined(part, lag, path)
        if not MIN_GAIN < np.abs(np.fft.rfft(path, 128)).max() < MAX_GAIN:
            return samples
    return _cancelled(samples, lag, path)


def _loudest_stretch(samples: np.ndarray, rate: int) -> int:
    seconds = samples[: len(samples) // rate * rate].reshape(-1, rate)
    if len(seconds) <= ANALYSED_SECONDS:
        return 0
    sizes = np.sqrt(np.einsum("ij,ij->i", seconds, seconds))
    return rate * int(np.convolve(sizes, np.ones(ANALYSED_SECONDS), "valid").argmax())


def _cepstral_peak(samples: np.ndarray, rate: int) -> tuple[int, np.ndarray] | None:
    """An echo ripples the whole spectrum, so the cepstrum holds its path: a first lag, and taps."""
    first, last = round(MIN_DELAY * rate), min(round(MAX_DELAY * rate), len(samples) * 2 // 3)
    if last < 2 * first:
        return None
    spectrum = np.fft.rfft(samples, 1 << (len(samples) + last).bit_length(), norm="ortho")
    power = spectrum.real**2 + spectrum.imag**2
    cepstrum = np.fft.irfft(np.log(power + np.float32(1e-4) * power.mean() + np.float32(1e-20)))
    # Speech leaves less at longer delays, so each is measured against its own neighbourhood.
    parts = np.abs(cepstrum[first : first + (last - first) // 8 * 8]).reshape(8, -1)
    heights = (parts / (1.25 * parts.mean(axis=1, keepdims=True) + 1e-12)).ravel()
    lag = first + int(heights.argmax()) - TAPS // 2
    return (lag, cepstrum[lag : lag + TAPS]) if heights.max() > MIN_PEAK else None


def _refined(samples: np.ndarray, lag: int, path: np.ndarray) -> np.ndarray:
    """By least squares, trusting the stretches in which the caller is quiet and the echo is not."""
    voice = _cancelled(samples, lag, path).astype(float)
    first = lag + TAPS - 1
    span = slice(first, first + (len(samples) - first) // BLOCK * BLOCK)
    heard, power = samples[span], np.square(voice[span]).reshape(-1, BLOCK).mean(axis=1)
    sent = np.lib.stride_tricks.sliding_window_view(voice, TAPS)[: len(heard), ::-1]
    weighted = sent.T * np.repeat(1 / (power + 1e-3 * power.mean() + 1e-20), BLOCK)
    moments = weighted @ sent
    moments += (1e-4 * moments[0, 0] + 1e-20) * np.eye(TAPS)
    return np.linalg.solve(moments, weighted @ heard).astype(np.float32)


def _cancelled(samples: np.ndarray, lag: int, path: np.ndarray) -> np.ndarray:
    """What came back was the voice without its echo, so each stretch needs the one before it."""
    margin = lag + TAPS - 1
    voice = np.concatenate([np.zeros(margin, np.float32), samples])
    for at in range(margin, len(voice), lag):
        stretch = voice[at : at + lag]
        stretch -= np.convolve(voice[at - margin : at], path, "valid")[: len(stretch)]
    return voice[margin:]
