"""Turn clean recordings into telephone calls on disk, the same ones every time."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from pathlib import Path
from random import Random

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from brogue.corpus import Utterance
from brogue.train.augment import RATE, Clips, Telephone, string_together, trim
from brogue.train.recordings import Recordings
from brogue.train.workspace import Workspace
from brogue.util.files import replacing
from brogue.util.parallel import each

LONGEST_STRING = 12
CROP_DB = (12, 35)  # below the peak
GATE_DB = (5, 28)  # by which a gate lowers what it takes for noise
GATE_OPENS = 0.03  # at this share of the peak power of the voice
STRETCHES = (1.0, 1.6)
DRIFT_HOP = 1600  # samples between independent colourings
DRIFT_DB = (2.0, 1.8, 1.8, 1.8, 1.8, 1.8)  # of the level, and of ever finer ripples over mel

Parts = tuple[Utterance, ...]


@dataclass(frozen=True)
class Line(Telephone):
    """A line that may lose faint consonants, as real ones often lose both ends of "six"."""

    gated_share: float = 0.5  # through a handset that suppresses noise
    is_cropped: bool = False  # by an eager end-pointer

    def __call__(self, samples: np.ndarray, noises: Clips, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < self.gated_share:
            samples = gate(samples, rng.uniform(*GATE_DB))
        if self.is_cropped:
            samples = trim(samples, rng.uniform(*CROP_DB))
        return super().__call__(drift(samples, rng), noises, rng)


@dataclass(frozen=True)
class SlowLine(Line):
    """For synthetic voices, whose digits are a third shorter than a caller's."""

    def __call__(self, samples: np.ndarray, noises: Clips, rng: np.random.Generator) -> np.ndarray:
        return super().__call__(stretch(samples, rng.uniform(*STRETCHES)), noises, rng)


def stretch(samples: np.ndarray, factor: float) -> np.ndarray:
    """Lengthen without changing pitch or formants, by a phase vocoder."""
    size, hop = 256, 64
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    frames = sliding_window_view(np.pad(samples, size), size)
    starts = np.arange(0, len(frames) - hop, hop / factor).astype(int)
    now, later = (np.fft.rfft(frames[at] * window, norm="ortho") for at in (starts, starts + hop))
    # Each frame turns by as much as the original does in one hop.
    phases = np.angle(later[0]) + np.cumsum(np.angle(later * now.conj()), axis=0)
    spectra = np.abs(later) * (np.cos(phases) + 1j * np.sin(phases))
    quarters = (np.fft.irfft(spectra, norm="ortho") * window).reshape(len(starts), -1, hop)
    added = sum(np.roll(quarters[:, late], late, axis=0) for late in range(size // hop))
    return added.ravel().astype(np.float32)


def drift(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary level and timbre from word to word, which no mean subtraction can undo."""
    count = len(samples) // DRIFT_HOP + 2
    hops = np.pad(samples, (DRIFT_HOP, count * DRIFT_HOP - len(samples))).reshape(-1, DRIFT_HOP)
    window = np.hanning(2 * DRIFT_HOP + 1)[:-1].astype(np.float32)
    spectra = np.fft.rfft(np.hstack([hops[:-1], hops[1:]]) * window, norm="ortho")
    mels = np.log1p(np.linspace(0, RATE / 2, DRIFT_HOP + 1) / 700)
    ripples = np.cos(np.pi * np.outer(range(len(DRIFT_DB)), mels / mels[-1]))
    decibels = (rng.normal(0, DRIFT_DB, (count, len(DRIFT_DB))) @ ripples).astype(np.float32)
    frames = np.fft.irfft(spectra * 10 ** (decibels / 20), norm="ortho")
    return (frames[:-1, DRIFT_HOP:] + frames[1:, :DRIFT_HOP]).ravel()[: len(samples)]


def gate(samples: np.ndarray, depth_db: float) -> np.ndarray:
    """Lower the stretches that have little power below 1 kHz, where a voice has most."""
    hop = RATE // 100
    voice = np.convolve(samples, np.hanning(9), "same") ** 2
    starts = np.arange(0, len(samples), hop)
    power = np.add.reduceat(voice, starts)
    gains = np.clip(power / (GATE_OPENS * power.max() + 1e-12), 10 ** (-depth_db / 20), 1)
    return samples * np.interp(np.arange(len(samples)), starts + hop / 2, gains).astype(np.float32)


@dataclass(frozen=True)
class Script:
    """What one call is made from: one recording, or single words to join."""

    parts: Parts
    take: int
    line: Line

    @property
    def seed(self) -> int:
        return zlib.crc32(ascii(([part.id for part in self.parts], self.take, self.line)).encode())


def retakes(utterances: Sequence[Utterance], words: int, lines: Sequence[Line]) -> list[Script]:
    """The utterances, over and over until they hold that many words. A noise counts as one."""
    return _scripts(lambda _: [(one,) for one in utterances], words, lines)


def joined(singles: Sequence[Utterance], words: int, lines: Sequence[Line]) -> list[Script]:
    """Each speaker's single words, shuffled into strings that hold that many in all."""
    by_speaker = defaultdict(list)
    for utterance in singles:
        by_speaker[utterance.speaker].append(utterance)

    def strings(rng: Random) -> list[Parts]:
        own = (rng.sample(said, len(said)) for said in by_speaker.values())
        return [
            string
            for said in own
            for string in batched(said, rng.randint(2, LONGEST_STRING), strict=False)
        ]

    return _scripts(strings, words, lines)


def _scripts(
    draw: Callable[[Random], list[Parts]], words: int, lines: Sequence[Line]
) -> list[Script]:
    rng, scripts = Random(words), []
    while words > 0 and (drawn := draw(rng)):
        for parts in rng.sample(drawn, len(drawn)):
            if words > 0:
                scripts.append(Script(parts, rng.getrandbits(32), rng.choice(lines)))
                words -= sum(len(part.words) or 1 for part in parts)
    return scripts


def place_calls(scripts: Sequence[Script], noises: Clips, workspace: Workspace) -> list[Utterance]:
    """A call for each script, in an order that mixes the sources."""
    parts = list(dict.fromkeys(part for script in scripts for part in script.parts))
    numbers = {part: number for number, part in enumerate(parts)}
    call = partial(
        _call, Recordings.of(parts, workspace), numbers, noises, workspace.folder / "calls"
    )
    return list(each(call, sorted(scripts, key=lambda script: script.seed), label="Making calls"))


def _call(
    audio: Recordings,
    numbers: Mapping[Utterance, int],
    noises: Clips,
    folder: Path,
    script: Script,
) -> Utterance:
    first = script.parts[0]
    name = f"{Path(first.id).name}-{script.seed:08x}"
    path = folder / f"{name}.wav"
    if not path.exists():
        rng = np.random.default_rng(script.seed)
        clips = [audio[numbers[part]] for part in script.parts]
        samples = clips[0] if len(clips) == 1 else string_together(clips, rng)
        with replacing(path) as unfinished:
            soundfile.write(unfinished, script.line(samples, noises, rng), RATE)
    words = tuple(word for part in script.parts for word in part.words)
    duration = soundfile.info(path).duration
    return Utterance(name, path, words, duration, first.speaker, origin=first.origin)
