"""Turn clean recordings into telephone calls on disk, the same ones every time."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from brogue.corpus import Utterance
from brogue.files import replacing
from brogue.parallel import each
from brogue.train.augment import RATE, Telephone, string_together

LONGEST_STRING = 6


@dataclass(frozen=True)
class Script:
    """What one call is made from: one recording, or single words to join."""

    parts: tuple[Utterance, ...]
    take: int

    @property
    def seed(self) -> int:
        return zlib.crc32(ascii((self.take, [part.id for part in self.parts])).encode())


def retakes(utterances: Sequence[Utterance], takes: int) -> list[Script]:
    return [Script((utterance,), take) for take in range(takes) for utterance in utterances]


def joined(singles: Sequence[Utterance], takes: int) -> list[Script]:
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
                scripts.append(Script(tuple(words[index] for index in order[:length]), take))
                order = order[length:]
    return scripts


def place_calls(
    scripts: Sequence[Script], line: Telephone, noises: Sequence[np.ndarray], folder: Path
) -> list[Utterance]:
    """A call for each script, in an order that mixes the sources."""
    shuffled = sorted(scripts, key=lambda script: script.seed)
    return list(each(partial(_call, line, noises, folder), shuffled, label="Making calls"))


def _call(line: Telephone, noises: Sequence[np.ndarray], folder: Path, script: Script) -> Utterance:
    first = script.parts[0]
    name = f"{Path(first.id).name}-{script.seed:08x}"
    path = folder / f"{name}.wav"
    if not path.exists():
        rng = np.random.default_rng(script.seed)
        clips = [part.samples(RATE) for part in script.parts]
        samples = clips[0] if len(clips) == 1 else string_together(clips, rng)
        with replacing(path) as unfinished:
            soundfile.write(unfinished, line(samples, noises, rng), RATE)
    words = tuple(word for part in script.parts for word in part.words)
    return replace(first, id=name, audio=path, words=words, duration=soundfile.info(path).duration)
