"""Sharing out the phones of an entry such as "new york", since transcripts come word by word."""

from collections.abc import Callable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

type Phones = tuple[str, ...]


def shares(
    phrase: str, phones: Phones, usual: Callable[[str], Sequence[Phones]]
) -> Iterator[tuple[str, Phones]]:
    """Each word with its part of the phones, cut where they are most like its `usual` ones."""
    words = phrase.split()
    per_letter = len(phones) / sum(map(len, words))

    def cost(word: str, part: Phones) -> float:
        if ways := usual(word):
            return min(Levenshtein.distance(part, way) for way in ways)
        return abs(len(part) - per_letter * len(word)) / len(phones)  # only to break a tie

    best: dict[int, tuple[float, list[Phones]]] = {0: (0, [])}  # by the phones used so far
    for word in words:
        best = {
            end: min(
                (total + cost(word, phones[start:end]), [*parts, phones[start:end]])
                for start, (total, parts) in best.items()
                if start < end
            )
            for end in range(min(best, default=len(phones)) + 1, len(phones) + 1)
        }
    if len(phones) in best:
        yield from zip(words, best[len(phones)][1], strict=True)
