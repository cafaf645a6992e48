"""Checks on the sample arrays and rates that users hand over."""

import math

import numpy as np

from brogue.errors import BrogueError

LOWEST_RATE = 1_000
HIGHEST_RATE = 768_000
MAX_ARRAY_CHANNELS = 64
# Lossy codecs and added gain overshoot 1, but not by this much.
LOUDEST_FLOAT = 8.0


def checked_rate(rate: float) -> int:
    """A sample rate that a recording could have."""
    is_number = isinstance(rate, int | float | np.integer | np.floating)
    if is_number and LOWEST_RATE <= rate <= HIGHEST_RATE and rate % 1 == 0:
        return int(rate)
    raise BrogueError(
        f"the sample rate is {rate!r}: it must be a whole number of hertz "
        f"from {LOWEST_RATE} to {HIGHEST_RATE}"
    )


def given_rate(sample_rate: int | None) -> int:
    if sample_rate is None:
        raise BrogueError("bare samples do not say their rate: give the sample_rate")
    return checked_rate(sample_rate)


def as_frames(samples: object) -> np.ndarray:
    """View samples as (frames, channels), refusing any whose scale or layout is a guess."""
    try:
        array = np.asarray(samples)
    except (TypeError, ValueError) as error:
        raise BrogueError(f"the samples are not an array of numbers: {error}") from error
    has_full_scale = array.dtype.kind == "f" or (array.dtype.kind in "iu" and array.itemsize < 8)
    if not has_full_scale:
        raise BrogueError(
            f"samples of type {array.dtype} have no known full scale: "
            "pass int16, or floats from -1 to 1"
        )
    if array.ndim == 1:
        return array[:, None]
    if array.ndim != 2 or not 1 <= array.shape[1] <= MAX_ARRAY_CHANNELS:
        raise BrogueError(
            f"the samples have shape {array.shape}: pass (frames,) or (frames, channels)"
        )
    return array


def as_floats(block: np.ndarray) -> np.ndarray:
    """Float32 on which full scale is 1."""
    if block.dtype.kind == "f":
        _check_floats(block)
        return block.astype(np.float32, copy=False)
    half_range = 2.0 ** (8 * block.itemsize - 1)
    floats = block.astype(np.float32)
    if block.dtype.kind == "u":
        floats -= half_range
    floats *= 1 / half_range
    return floats


def check_not_widened(samples: np.ndarray) -> None:
    """Refuse 16-bit values in a 32-bit type, which scaling by type would turn into silence."""
    if samples.dtype == np.int32 and samples.any() and _peak(samples) <= 2**15:
        raise BrogueError("the int32 samples are on the 16-bit scale: pass them as int16")


def _check_floats(block: np.ndarray) -> None:
    peak = _peak(block)
    if not math.isfinite(peak):
        raise BrogueError("some samples are NaN or infinite: repair what produced them")
    if peak > LOUDEST_FLOAT:
        raise BrogueError(
            f"float samples reach {peak:g} but must lie from -1 to 1: divide 16-bit values by 32768"
        )


def _peak(block: np.ndarray) -> float:
    return max(float(block.max()), -float(block.min())) if block.size else 0.0
