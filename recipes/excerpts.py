"""Cut recordings between their words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from brogue.align import Aligned, align_corpus
from brogue.corpus import Utterance
from brogue.model import Model
from brogue.train.workspace import Workspace, identity


@dataclass(frozen=True)
class Timed:
    utterance: Utterance
    cuts: list[float]  # before each word and after the last, half way through any pause

    def excerpt(self, first: int, last: int) -> Utterance:
        """The words from `first` up to `last`."""
        whole, start, end = self.utterance, self.cuts[first], self.cuts[last]
        name, words = f"{whole.id}-{first}-{last}", whole.words[first:last]
        return replace(whole, id=name, words=words, start=start, end=end, duration=end - start)

    def runs(self, wanted: Callable[[str], bool]) -> Iterator[Utterance]:
        """Each longest stretch of wanted words."""
        first = 0
        for is_wanted, words in groupby(self.utterance.words, wanted):
            last = first + len(list(words))
            if is_wanted:
                yield self.excerpt(first, last)
            first = last

    def singles(self) -> list[Utterance]:
        return [self.excerpt(first, first + 1) for first in range(len(self.utterance.words))]


def timed(aligner: Model, utterances: Sequence[Utterance], workspace: Workspace) -> list[Timed]:
    """Any utterance that cannot be aligned is left out."""

    def align() -> list[list[float]]:
        outcomes = align_corpus(aligner, utterances, force=True)
        return [_cuts(one) if isinstance(one, Aligned) else [] for one in outcomes]

    cuts = workspace.inside(identity(utterances), aligner).step("cuts", align)
    return [Timed(*pair) for pair in zip(utterances, cuts, strict=True) if pair[1]]


def _cuts(aligned: Aligned) -> list[float]:
    whole = aligned.utterance
    gaps = [(before.end + after.start) / 2 for before, after in pairwise(aligned.words)]
    return [whole.start, *gaps, whole.start + whole.duration]
