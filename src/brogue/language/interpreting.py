"""A built grammar: the strings of words that it holds, and the value of each."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from brogue.errors import BrogueError
from brogue.language.automaton import ASIDE, WordAutomaton
from brogue.language.determinize import determinize
from brogue.language.english import ENGLISH
from brogue.language.expansion import naming
from brogue.language.formats.document import Mode
from brogue.language.progress import Progress, Tracker
from brogue.language.semantics.literals import Literals
from brogue.language.semantics.scripts import Scripts
from brogue.language.sentences import random_sentences
from brogue.language.transducer import END, Parse, Transducer
from brogue.language.tree import ROOT
from brogue.lexicon import Lexicon

MAX_PARSES = 16  # of one string, in search of other values
MAX_ASIDE_WORDS, MIN_WORDS_AMID_ASIDES = 6, 3
DRAWS_A_SENTENCE = 100


class Interpretation(NamedTuple):
    """What a string of words means in a grammar."""

    value: str
    answer: tuple[int, ...]  #: The places of the words that are not fillers.
    slots: Mapping[str, Any] = {}  #: The object that the tags built.
    is_valid: bool = True  #: False where a check fails, such as a card's check digit.
    homophones: tuple[str, ...] = ()  #: Other values that the very same words have.


@dataclass(eq=False, repr=False)
class Grammar:
    """Make one with `load_grammar`. It can be pickled, and shared by any number of threads."""

    name: str
    lexicon: Lexicon  #: The model's, with the grammar's own pronunciations.
    mode: Mode
    _transducer: Transducer
    _semantics: Literals | Scripts
    keypad: Grammar | None = None  #: The same answers in keys; itself in DTMF mode.
    is_sensitive: bool = False  #: Its answers must never be logged or kept.
    has_near_misses: bool = True  #: Whether its own words can make a string that it refuses.
    files: tuple[Path, ...] = ()  #: Those that it refers to.
    _is_whole: Callable[[str], bool] | None = field(default=None, kw_only=True)
    _has_one_value: bool = field(default=False, kw_only=True)  # for each string, as a builtin has

    def __post_init__(self) -> None:
        if self.mode == "dtmf":
            self.keypad = self
        self._tracker = Tracker(self._transducer)

    @property
    def has_check_digit(self) -> bool:
        """Whether every answer must pass a check, as a card's number does."""
        return ROOT in self._semantics.builtins and bool(self._semantics.builtins[ROOT].checks)

    @property
    def runs_scripts(self) -> bool:
        """Whether its values come from JavaScript."""
        keypad = self.keypad or self
        return any(isinstance(one._semantics, Scripts) for one in (self, keypad))

    @cached_property
    def automaton(self) -> WordAutomaton:
        with naming(self.name):
            return determinize(self._transducer)

    @cached_property
    def word_costs(self) -> dict[str, float]:
        """The words that an answer can hold, each with the most that saying it costs."""
        costs: dict[str, float] = {}
        for state in range(len(self._transducer.arcs)):
            for word, arc in self._transducer.spoken_arcs(state):
                if not arc.is_filler:
                    costs[word] = max(costs.get(word, 0.0), arc.cost)
        return costs

    def interpret(self, words: Sequence[str]) -> Interpretation | None:
        """The meaning of lower-case words or of keys, or None if the grammar does not hold them.

        A script that fails, or that runs past a limit, raises `BrogueError`.
        """
        parses = self._transducer.parses(words, 1 if self._has_one_value else MAX_PARSES)
        if not (parses and (first := self._interpretation(parses[0], words))):
            return self._amid_asides(words)
        return self._among(first, parses, words) if parses[1:] else first

    def progress(self, words: Sequence[str]) -> Progress:
        """How far these words have come: "impossible", "incomplete", "complete" or "final".

        An answer is final if only fillers can follow it.
        """
        progress = self._tracker.progress(words)
        if progress == "complete" and self._is_whole and (found := self.interpret(words)):
            return "final" if self._is_whole(found.value) else progress
        return progress

    def sample(self, count: int, seed: int = 0) -> list[tuple[str, Interpretation]]:
        """Up to `count` different sentences that the grammar accepts, drawn at random."""
        seen: set[tuple[str, ...]] = set()
        sentences: list[tuple[str, Interpretation]] = []
        for words in islice(random_sentences(self._transducer, seed), DRAWS_A_SENTENCE * count):
            if words not in seen and (found := self.interpret(words)) and found.is_valid:
                sentences.append((" ".join(words), found))
            seen.add(words)
            if len(sentences) == count:
                break
        return sentences

    def _amid_asides(self, words: Sequence[str]) -> Interpretation | None:
        """Typed words may have a short lead-in or tail, where the search would give ASIDE."""
        kept = [
            place
            for place, word in enumerate(words)
            if word in self.word_costs or word in ENGLISH.corrections or ENGLISH.digits_of([word])
        ]
        if not kept or max(kept[0], len(words) - 1 - kept[-1]) > MAX_ASIDE_WORDS:
            return None
        for start, end in [(kept[0], len(words)), (0, kept[-1] + 1), (kept[0], kept[-1] + 1)]:
            lead_in = [ASIDE] * (start > 0)
            heard = [*lead_in, *words[start:end], *[ASIDE] * (end < len(words))]
            parse = self._transducer.read(heard).get(END)
            found = self._interpretation(parse, heard) if parse else None
            if found and len(found.answer) >= MIN_WORDS_AMID_ASIDES:
                return found._replace(
                    answer=tuple(at + start - len(lead_in) for at in found.answer)
                )
        return None

    def _among(
        self, first: Interpretation, parses: list[Parse], words: Sequence[str]
    ) -> Interpretation:
        """The best parse that passes its checks, with the values of the others that do."""
        found, outlines = [first], [self._outline(parses[0], words)]
        with suppress(BrogueError):  # a script's fault in another parse does not spoil the best
            for parse in parses[1:]:
                if (outline := self._outline(parse, words)) not in outlines:
                    outlines.append(outline)
                    found += filter(None, [self._interpretation(parse, words)])
        best, *others = [one for one in found if one.is_valid] or [first]
        values = dict.fromkeys(one.value for one in others if one.value != best.value)
        return best._replace(homophones=tuple(values))

    def _interpretation(self, parse: Parse, words: Sequence[str]) -> Interpretation | None:
        """None if the words are all fillers."""
        places, tree = parse.reading(words)
        if not places:
            return None
        meaning = self._semantics(tree, [words[place] for place in places])
        return Interpretation(meaning.value, places, meaning.slots, meaning.is_valid)

    def _outline(self, parse: Parse, words: Sequence[str]) -> object:
        """All that a value depends on. A builtin has one value for its words."""
        builtins, tree = self._semantics.builtins, parse.reading(words)[1]
        return [(node.rule, node.words, node.rule in builtins or node.items) for node in tree]
