"""A pronunciation lexicon, with English behind it if asked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from brogue.errors import BrogueError, some
from brogue.lexicon import cmudict, g2p
from brogue.lexicon.classes import ARPABET, without_stress
from brogue.util.storage import storable


@storable("Pronunciation")
class Pronunciation(NamedTuple):
    phones: tuple[str, ...]
    cost: float = 0.0  # negative natural log


@storable("Lexicon")
@dataclass(frozen=True)
class Lexicon:
    """Words and their phones. With `english`, CMUdict and then spelling rules fill the gaps."""

    entries: Mapping[str, tuple[Pronunciation, ...]] = field(default_factory=dict)
    english: bool = False

    def pronunciations(self, word: str) -> tuple[Pronunciation, ...]:
        """Every way to say a lower-case word; none if it is unknown."""
        return self.entries.get(word) or (_english(word) if self.english else ())

    def __contains__(self, word: str) -> bool:
        if self.entries.get(word):
            return True
        return self.english and bool(cmudict.stressed_pronunciations(word) or g2p.guess(word))

    @property
    def phones(self) -> tuple[str, ...]:
        used = {phone for ways in self.entries.values() for way in ways for phone in way.phones}
        return tuple(sorted(used | ARPABET if self.english else used))

    def require(self, words: Iterable[str]) -> None:
        """Raise one error that counts and names the unknown words, if there are any."""
        unknown = [word for word in dict.fromkeys(words) if word not in self]
        if unknown:
            count = "1 word has" if len(unknown) == 1 else f"{len(unknown)} words have"
            raise BrogueError(f"{count} no pronunciation ({some(unknown)}): {self._remedy()}")

    def resolved(self, words: Iterable[str]) -> Self:
        """A copy whose entries hold these words too. All of them must be known."""
        wanted = sorted(set(words))
        self.require(wanted)
        added = {word: self.pronunciations(word) for word in wanted}
        return replace(self, entries={**self.entries, **added})

    def _remedy(self) -> str:
        if not self.english:
            return f"keep to the lexicon's words ({some(self.entries)}), or train with more"
        if g2p.is_installed():
            return "respell them in English letters, or add them to the lexicon"
        return "respell them, or install Brogue with its [g2p] extra to guess from the spelling"


def _english(word: str) -> tuple[Pronunciation, ...]:
    listed = [without_stress(phones) for phones in cmudict.stressed_pronunciations(word)]
    return tuple(Pronunciation(way) for way in dict.fromkeys(listed or [g2p.guess(word)]) if way)
