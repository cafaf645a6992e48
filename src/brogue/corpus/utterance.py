"""One transcribed stretch of audio."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from brogue.audio import blocks


@dataclass(frozen=True)
class Utterance:
    id: str  # unique in its corpus, and safe as a relative file name
    audio: Path
    words: tuple[str, ...]  # empty for a clip without speech, or without a transcript
    duration: float
    speaker: str
    accent: str | None = None
    start: float = 0.0
    end: float | None = None
    channel: int | None = None
    fields: Mapping[str, object] = field(default_factory=dict, hash=False)  # the other columns
    origin: str = ""  # file:line, for messages
    is_transcribed: bool = True
    grammar: str | Path | tuple[str, ...] | None = None  # a builtin, a file or phrases
    value: str | None = None  # what the grammar should give
    slots: Mapping[str, object] | None = field(default=None, hash=False)
    sample_rate: int | None = None  # of headerless audio
    encoding: str | None = None

    def samples(self, rate: int) -> np.ndarray:
        """The utterance as mono float32 at `rate`."""
        return np.concatenate([*self.blocks(rate)])

    def blocks(self, rate: int) -> Iterator[np.ndarray]:
        return blocks(
            self.audio,
            rate,
            sample_rate=self.sample_rate,
            encoding=self.encoding,
            channel=self.channel,
            start=self.start,
            end=self.end,
        )


def vocabulary_of(utterances: Iterable[Utterance]) -> set[str]:
    return {word for utterance in utterances for word in utterance.words}
