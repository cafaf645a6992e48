"""Inputs of any size, made from the corpora in a scratch folder."""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, cycle, islice
from pathlib import Path

import numpy as np
import soundfile

from benchmarks import sets
from brogue.corpus import Utterance, read_corpus
from brogue.language.kneser_ney import estimate_ngram
from brogue.lexicon import cmudict
from brogue.util.parallel import each

RATE = 8000
WIDE_RATE = 16000


@dataclass(frozen=True)
class Inputs:
    corpora: Path
    scratch: Path

    def joined_digits(self, length: int, count: int = 1) -> list[Path]:
        """Recordings of so many digits each."""
        singles = cycle(_shuffled(sets.digit_clips(self.corpora, "speech-commands")))
        names = (f"{length}-digits-{number}" for number in range(count))
        return [self._recording(name, _joined(islice(singles, length))) for name in names]

    def long_recording(self, seconds: int) -> Path:
        """Real callers' numbers, one after another."""
        speech = _joined(_shuffled(sets.digit_clips(self.corpora, *sets.STRINGS)))
        return self._recording(f"{seconds}-seconds", np.resize(speech, seconds * RATE))

    def short_clips(self, count: int) -> list[Utterance]:
        return list(islice(cycle(_shuffled(sets.digit_clips(self.corpora, *sets.SINGLES))), count))

    def short_files(self, count: int) -> list[Path]:
        return [clip.audio for clip in self.short_clips(count)]

    def names(self, count: int) -> Path:
        """A phrase list, with two random words of the dictionary in each line."""
        words = sorted({line.partition(" ")[0] for line in cmudict.entries()})
        words = [word for word in words if word.isalpha() and 4 <= len(word) <= 9]
        chance = random.Random(0)
        return self._text(
            f"{count}-names", (" ".join(chance.sample(words, 2)) for _ in range(count))
        )

    def text(self, sentences: int) -> Path:
        lines = (self.corpora / "language" / "text.txt").read_text(encoding="utf-8").splitlines()
        return self._text(f"{sentences}-sentences", random.Random(0).sample(lines, sentences))

    def trigram(self, sentences: int) -> Path:
        path = self.scratch / f"{sentences}.arpa"
        estimate_ngram(map(str.split, self.text(sentences).read_text().splitlines()), 3).write(path)
        return path

    def speech(self, manifest: str, seconds: float) -> list[Utterance]:
        """A random part of a manifest, such as "an4/train". One that is too short is repeated."""
        return repeated(_shuffled(read_corpus(self.corpora / f"{manifest}.jsonl")), seconds)

    def as_wav(self, clips: Sequence[Utterance]) -> list[Utterance]:
        """Copies at 16 kHz that take no time to decode."""

        def copied(clip: Utterance) -> Utterance:
            path = self.new_path().with_suffix(".wav")
            soundfile.write(path, clip.samples(WIDE_RATE), WIDE_RATE)
            return replace(clip, audio=path)

        return list(each(copied, clips))

    def manifest(self, clips: Sequence[Utterance]) -> Path:
        """A clip that is listed again gets a new name, since a corpus may not repeat itself."""
        folder = self.new_path()
        folder.mkdir()
        rows = []
        for number, clip in enumerate(clips):
            link = folder / f"{number}{clip.audio.suffix}"
            link.symlink_to(clip.audio.resolve())
            row = {"audio_filepath": link.name, "text": " ".join(clip.words)}
            rows.append(
                row | {key: getattr(clip, key) for key in ("duration", "speaker", "accent")}
            )
        path = folder / "manifest.jsonl"
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
        return path

    def new_path(self) -> Path:
        """A name that nothing has yet, so that no trainer resumes and no cache is warm."""
        return self.scratch / f"{random.SystemRandom().getrandbits(64):x}"

    def _recording(self, name: str, samples: np.ndarray) -> Path:
        path = self.scratch / f"{name}.wav"
        soundfile.write(path, samples, RATE, "ULAW")
        return path

    def _text(self, name: str, lines: Iterable[str]) -> Path:
        path = self.scratch / f"{name}.txt"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path


def repeated(clips: Sequence[Utterance], seconds: float) -> list[Utterance]:
    """The clips in turn, and again, until they last this long."""
    ends = accumulate(clip.duration for clip in cycle(clips))
    count = next(number for number, end in enumerate(ends, 1) if end >= seconds)
    return list(islice(cycle(clips), count))


def _shuffled(clips: list[Utterance]) -> list[Utterance]:
    return random.Random(0).sample(clips, len(clips))


def _joined(clips: Iterable[Utterance]) -> np.ndarray:
    return np.concatenate([clip.samples(RATE) for clip in clips])
