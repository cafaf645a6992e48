"""Turn clean recordings into telephone calls on disk, the same ones every time."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from brogue.corpus import Utterance
from brogue.train.augment import RATE, Clips, Telephone, string_together, trim
from brogue.train.recordings import Recordings
from brogue.train.workspace import Workspace
from brogue.util.files import replacing
from brogue.util.parallel import each

LONGEST_STRING = 8
CROP_DB = (12, 35)  # below the peak
GATE_DB = (5, 28)  # by which a gate lowers what it takes for noise
GATE_OPENS = 0.03  # at this share of the peak power of the voice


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
        return super().__call__(samples, noises, rng)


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

    parts: tuple[Utterance, ...]
    take: int
    line: Line

    @property
    def seed(self) -> int:
        return zlib.crc32(ascii(([part.id for part in self.parts], self.take, self.line)).encode())


def retakes(utterances: Sequence[Utterance], takes: int, line: Line) -> list[Script]:
    return [Script((utterance,), take, line) for take in range(takes) for utterance in utterances]


def joined(singles: Sequence[Utterance], takes: int, line: Line) -> list[Script]:
    """Each speaker's single words, shuffled into strings."""
    by_speaker = defaultdict(list)
    for utterance in singles:
        by_speaker[utterance.speaker].append(utterance)
    rng, scripts = np.random.default_rng(0), []
    for take in range(takes):
        for words in by_speaker.values():
            order = rng.permutation(len(words)).tolist()
            while order:
                length = rng.integers(1, LONGEST_STRING + 1)
                scripts.append(Script(tuple(words[index] for index in order[:length]), take, line))
                order = order[length:]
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
