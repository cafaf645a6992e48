"""Respeak single words with the stops of India and of Romance languages.

There P, T and K have no puff of air, which leaves them like an American B, D and G, and those
begin with a murmur instead. Kokoro does neither, whatever phonemes it is given.
"""

import numpy as np

from brogue.train.augment import RATE

VOICELESS = {"p", "t", "k", "q", "two"}
VOICED = {"b", "d", "g", "j"}
HOP = RATE // 200


def unaspirated(samples: np.ndarray, word: str, rng: np.random.Generator) -> np.ndarray:
    if word not in VOICELESS | VOICED:
        return samples
    vowel = _onset(_below(samples, 450), 8)
    burst = min(_onset(np.diff(samples), 26), vowel)
    if word in VOICELESS:
        kept = min(burst + int(rng.uniform(0.008, 0.03) * RATE), vowel)
        return np.concatenate([samples[:kept], samples[vowel:]])
    voice = samples[vowel:][: int(rng.uniform(0.06, 0.14) * RATE)]
    murmur = _below(voice, 220) * np.hanning(len(voice)) ** 0.4
    murmur *= rng.uniform(0.12, 0.4) * voice.std() / (murmur.std() + 1e-9)
    return np.concatenate([murmur, samples[burst:]], dtype=np.float32)


def _below(samples: np.ndarray, hertz: float) -> np.ndarray:
    gain = 1 / (1 + (np.fft.rfftfreq(len(samples), 1 / RATE) / hertz) ** 4)
    return np.fft.irfft(np.fft.rfft(samples) * gain, len(samples))


def _onset(samples: np.ndarray, depth_db: float) -> int:
    """The first sample of the first stretch that comes so near the loudest."""
    power = np.add.reduceat(samples**2, np.arange(0, len(samples), HOP))
    return HOP * int((power >= power.max() * 10 ** (-depth_db / 10)).argmax())
