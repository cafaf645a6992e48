"""Make clean speech sound like telephone calls from other people in other rooms."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import soundfile
import soxr

RATE = 8000


class Clips(Protocol):
    """Samples in a list, or on disk."""

    def __len__(self) -> int: ...

    def __getitem__(self, number: int, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Telephone:
    """How often each kind of damage is done, and how much of it."""

    speeds: tuple[float, float] = (0.88, 1.14)
    child_share: float = 0.12  # played fast enough to raise an adult's formants to a child's
    child_speeds: tuple[float, float] = (1.15, 1.35)
    reverberant_share: float = 0.25
    filtered_share: float = 0.75
    noisy_share: float = 0.7
    signal_to_noise_db: tuple[float, float] = (2, 28)
    babble_share: float = 0.2  # of the noises, where there are voices to make it from
    second_noise_share: float = 0.25  # of the noisy lines
    echo_share: float = 0.04
    lossy_share: float = 0.06
    clipped_share: float = 0.12
    gsm_share: float = 0.3
    peak_db: tuple[float, float] = (-40, 0)

    def __call__(
        self, samples: np.ndarray, noises: Clips, rng: np.random.Generator, voices: Clips = ()
    ) -> np.ndarray:
        """`noises` and `voices` are what may be heard in the background."""
        speeds = self.child_speeds if rng.random() < self.child_share else self.speeds
        samples = change_speed(samples, rng.uniform(*speeds))
        if rng.random() < self.reverberant_share:
            samples = reverberate(samples, rng)
        if rng.random() < self.noisy_share:
            ratio_db = rng.uniform(*self.signal_to_noise_db)
            if len(voices) and rng.random() < self.babble_share:
                # The fewer the talkers, the further off they must be to be told from the caller.
                talkers = int(rng.choice([1, 3, 5, 7]))
                noise = babble(len(samples), voices, talkers, rng)
                ratio_db = max(ratio_db, 4 + 12 / talkers)
            else:
                noise = _some_noise(len(samples), noises, rng)
            samples = add_noise(samples, noise, ratio_db)
            if rng.random() < self.second_noise_share:
                noise = _some_noise(len(samples), noises, rng)
                samples = add_noise(samples, noise, ratio_db + rng.uniform(3, 15))
        if rng.random() < self.echo_share:
            samples = with_echo(samples, rng.uniform(0.05, 0.4), rng.uniform(-35, -14))
        if rng.random() < self.filtered_share:
            samples = through_handset(samples, rng)
        samples = samples / (np.abs(samples).max() + 1e-9)
        if rng.random() < self.clipped_share:
            samples = np.clip(samples * rng.uniform(1, 5), -1, 1)
        samples *= 10 ** (rng.triangular(*self.peak_db, self.peak_db[1]) / 20) * 0.99
        if rng.random() < self.lossy_share:
            samples = lose_packets(samples, rng.uniform(0.01, 0.08), rng)
        return through_codec(samples, "GSM610" if rng.random() < self.gsm_share else "ULAW")


def change_speed(samples: np.ndarray, factor: float) -> np.ndarray:
    """Play faster or slower, which moves pitch and formants too."""
    return soxr.resample(samples, RATE * factor, RATE, "LQ")


def reverberate(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Convolve with a direct path and a tail of noise that decays by 60 dB."""
    length = int(rng.uniform(0.1, 0.6) * RATE)
    response = rng.standard_normal(length) * np.logspace(0, -3, length)
    response *= 10 ** (rng.uniform(-18, -2) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = _fft_size(len(samples) + length)
    return _filtered(samples, np.fft.rfft(response, size))


def with_echo(samples: np.ndarray, delay: float, gain_db: float) -> np.ndarray:
    late = int(delay * RATE)
    return np.pad(samples, (0, late)) + np.pad(samples, (late, 0)) * np.float32(
        10 ** (gain_db / 20)
    )


def through_handset(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A band-pass filter with random edges and a few decibels of ripple."""
    hertz = np.fft.rfftfreq(_fft_size(len(samples) + 256), 1 / RATE) + 1
    low, high = rng.uniform(60, 400), rng.uniform(2900, 4000)
    band = 1 / np.sqrt((1 + (low / hertz) ** 6) * (1 + (hertz / high) ** 32))
    ripple_db = np.interp(hertz, np.linspace(0, RATE / 2, 7), rng.normal(0, 4, 7))
    return _filtered(samples, band * 10 ** (ripple_db / 20))


def add_noise(samples: np.ndarray, noise: np.ndarray, signal_to_noise_db: float) -> np.ndarray:
    noise = np.resize(noise, len(samples))
    ratio = np.sqrt(np.mean(samples**2) / (np.mean(noise**2) + 1e-12))
    return (samples + noise * ratio * 10 ** (-signal_to_noise_db / 20)).astype(np.float32)


def babble(length: int, voices: Clips, talkers: int, rng: np.random.Generator) -> np.ndarray:
    """People talking at once, across a room."""
    speech = (_looped(voices, length, rng) for _ in range(talkers))
    return reverberate(np.sum([one / (one.std() + 1e-6) for one in speech], axis=0), rng)


def recorded_noise(length: int, noises: Clips, rng: np.random.Generator) -> np.ndarray:
    """Recordings are few, so each is heard at many pitches."""
    speed = np.exp(rng.normal(0, 0.2))
    return change_speed(_looped(noises, int(length * speed) + 2, rng), speed)


def kitchen(length: int, rng: np.random.Generator) -> np.ndarray:
    """A tap or a fan, and crockery: knocks that ring at a few pitches and die away."""
    sound = _coloured(length, rng)
    sound *= rng.uniform(0.02, 0.3) / (sound.std() + 1e-6)
    time = np.arange(RATE // 3, dtype=np.float32) / RATE
    for start in rng.integers(length, size=1 + rng.poisson(rng.uniform(1, 5) * length / RATE)):
        pitches = rng.uniform(rng.choice([100, 1000]), 3900, (4, 1)).astype(np.float32)
        ring = np.sin(2 * np.pi * pitches * time).mean(axis=0) * np.exp(-rng.uniform(10, 90) * time)
        knock = rng.standard_normal(len(time), np.float32) * np.exp(-rng.uniform(30, 400) * time)
        sound[start : start + len(time)] += rng.exponential() * (ring + knock / 2)[: length - start]
    return sound


def lose_packets(samples: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Silence that share of the 20 ms packets."""
    packet = RATE // 50
    arrived = rng.random(len(samples) // packet + 1) >= share
    return samples * arrived.repeat(packet)[: len(samples)]


def through_codec(samples: np.ndarray, codec: str) -> np.ndarray:
    """Encode and decode with one of libsndfile's WAV subtypes, such as GSM610 or ULAW."""
    coded = io.BytesIO()
    soundfile.write(coded, np.clip(samples, -1, 1), RATE, codec, format="WAV")
    coded.seek(0)
    with soundfile.SoundFile(coded) as decoded:
        return decoded.read(len(samples), dtype="float32")


def trim(samples: np.ndarray, depth_db: float = 30, margin: int = 3) -> np.ndarray:
    """Drop the quiet before and after a word, but for `margin` frames."""
    hop = RATE // 100
    power = np.add.reduceat(samples**2, np.arange(0, len(samples), hop))
    loud = np.flatnonzero(power >= power.max() * 10 ** (-depth_db / 10))
    return samples[max(loud[0] - margin, 0) * hop : (loud[-1] + 1 + margin) * hop]


def string_together(words: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Join single words at about one level, with pauses of one speaker's habit between them."""
    pause = rng.choice([0.02, 0.15, 0.5]) * RATE
    pieces = [np.zeros(int(rng.exponential(pause)), np.float32)]
    for word in map(trim, words):
        from_edge = np.minimum(np.arange(len(word)), np.arange(len(word))[::-1])
        fade = np.minimum(from_edge / (0.015 * RATE), 1, dtype=np.float32)
        pieces.append(word * fade * np.float32(rng.uniform(0.03, 0.06) / (word.std() + 1e-6)))
        pieces.append(np.zeros(int(rng.exponential(pause)), np.float32))
    return np.concatenate(pieces)


def _some_noise(length: int, noises: Clips, rng: np.random.Generator) -> np.ndarray:
    if len(noises) and rng.random() < 0.6:
        return recorded_noise(length, noises, rng)
    return kitchen(length, rng) if rng.random() < 0.5 else _coloured(length, rng)


def _looped(clips: Clips, length: int, rng: np.random.Generator) -> np.ndarray:
    clip = clips[int(rng.integers(len(clips)))]
    return np.resize(np.roll(clip, rng.integers(len(clip) + 1)), length)


def _coloured(length: int, rng: np.random.Generator) -> np.ndarray:
    white = rng.standard_normal(length, np.float32)
    bins = np.arange(_fft_size(length) // 2 + 1)
    return _filtered(white, (bins / len(bins) + 0.02) ** -rng.uniform(0, 1))


def _fft_size(length: int) -> int:
    return 1 << length.bit_length()


def _filtered(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    spectrum = np.fft.rfft(samples, 2 * len(response) - 2) * response.astype(np.complex64)
    return np.fft.irfft(spectrum)[: len(samples)]
