"""A pronunciation lexicon, with English behind it if asked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from brogue.errors import BrogueError, some
from brogue.lexicon import cmudict
from brogue.lexicon.classes import ARPABET, without_stress
from brogue.lexicon.letter_to_sound import guess
from brogue.lexicon.phrases import shares
from brogue.util.storage import storable


@storable("Pronunciation")
class Pronunciation(NamedTuple):
    phones: tuple[str, ...]
    cost: float = 0.0  # negative natural log


@storable("Lexicon")
@dataclass(frozen=True)
class Lexicon:
    """Words and their phones. With `english`, CMUdict and then letter-to-sound fill the gaps."""

    entries: Mapping[str, tuple[Pronunciation, ...]] = field(default_factory=dict)
    english: bool = False

    def pronunciations(self, word: str) -> tuple[Pronunciation, ...]:
        """Every way to say a lower-case word; none if it is unknown."""
        usual = self._usual(word)
        return usual + tuple(way for way in self._shares.get(word, ()) if way not in usual)

    def __contains__(self, word: str) -> bool:
        return bool(self._usual(word)) or word in self._shares

    @property
    def phones(self) -> tuple[str, ...]:
        used = {phone for ways in self.entries.values() for way in ways for phone in way.phones}
        return tuple(sorted(used | ARPABET if self.english else used))

    def guessed(self, words: Iterable[str]) -> list[str]:
        """Those of these words whose pronunciations come from their spelling alone."""
        if not self.english:
            return []
        unlisted = (word for word in words if not (self.entries.get(word) or word in self._shares))
        return [
            word for word in unlisted if not cmudict.stressed_pronunciations(word) and guess(word)
        ]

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

    def _usual(self, word: str) -> tuple[Pronunciation, ...]:
        return self.entries.get(word) or (_english(word) if self.english else ())

    @cached_property
    def _shares(self) -> dict[str, dict[Pronunciation, None]]:
        """Each word's part of the entries, such as "new york", that hold several words."""

        def usual(word: str) -> list[tuple[str, ...]]:
            return [way.phones for way in self._usual(word)]

        found: dict[str, dict[Pronunciation, None]] = {}
        for phrase, ways in self.entries.items():
            for way in ways if " " in phrase else ():
                for word, phones in shares(phrase, way.phones, usual):
                    found.setdefault(word, {})[Pronunciation(phones)] = None
        return found

    def _remedy(self) -> str:
        if not self.english:
            return f"keep to the lexicon's words ({some(self.entries)}), or train with more"
        return "respell them in English letters, or add them to the lexicon"


@lru_cache(maxsize=1 << 17)
def _english(word: str) -> tuple[Pronunciation, ...]:
    listed = [without_stress(phones) for phones in cmudict.stressed_pronunciations(word)]
    return tuple(Pronunciation(way) for way in dict.fromkeys(listed or [guess(word)]) if way)
