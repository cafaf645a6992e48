"""Cut recordings between their words, with nothing but the recordings themselves to learn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from brogue.align import Aligned, align_corpus
from brogue.corpus import Utterance
from brogue.train.digits import Settings, train_digits
from brogue.train.workspace import Workspace

# It gives nothing but the times to cut at, so a small model will do.
ALIGNER = Settings(body_gaussians=4, edge_gaussians=4, context_examples=None, epochs=0)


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


def timed(utterances: Sequence[Utterance], workspace: Workspace) -> list[Timed]:
    """Train a model on the utterances and align them. Any that cannot be aligned is left out."""
    aligner = train_digits(utterances, workspace, settings=ALIGNER)
    outcomes = align_corpus(aligner, utterances, force=True)
    return [_timed(outcome) for outcome in outcomes if isinstance(outcome, Aligned)]


def _timed(aligned: Aligned) -> Timed:
    whole = aligned.utterance
    gaps = [(before.end + after.start) / 2 for before, after in pairwise(aligned.words)]
    return Timed(whole, [whole.start, *gaps, whole.start + whole.duration])
