"""A built grammar: the strings of words that it holds, and the value of each."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from brogue.errors import BrogueError
from brogue.language.automaton import ASIDE, WordAutomaton
from brogue.language.determinize import determinize
from brogue.language.english import ENGLISH
from brogue.language.expansion import naming
from brogue.language.formats.document import Mode
from brogue.language.semantics.literals import Literals, Meaning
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
    _max_parses: int = field(default=MAX_PARSES, kw_only=True)

    def __post_init__(self) -> None:
        if self.mode == "dtmf":
            self.keypad = self

    @property
    def has_check_digit(self) -> bool:
        """Whether every answer must pass a check, as a card's number does."""
        return ROOT in self._semantics.builtins and bool(self._semantics.builtins[ROOT].checks)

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
        parses = islice(self._transducer.parses(words), self._max_parses)
        if (best := next(parses, None)) is None or not best.answer():
            return self._amid_asides(words)
        found = [self._interpretation(best, words)]
        outlines = [self._outline(best, words)]
        with suppress(BrogueError):  # a script's fault in another parse does not spoil the best
            for parse in parses:
                if parse.answer() and (outline := self._outline(parse, words)) not in outlines:
                    outlines.append(outline)
                    found.append(self._interpretation(parse, words))
        first, *others = [one for one in found if one.is_valid] or found[:1]
        values = dict.fromkeys(one.value for one in others if one.value != first.value)
        return first._replace(homophones=tuple(values))

    def progress(
        self, words: Sequence[str]
    ) -> Literal["impossible", "incomplete", "complete", "final"]:
        """How far these words have come. An answer is final if only fillers can follow it."""
        if not (reached := self._transducer.read(words)):
            return "impossible"
        if END not in reached or not reached[END].answer():
            return "incomplete"
        if self._is_whole and self._is_whole(self._interpretation(reached[END], words).value):
            return "final"
        following = (arc for state in reached for _, arc in self._transducer.spoken_arcs(state))
        return "final" if all(arc.is_filler for arc in following) else "complete"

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
            if parse and len(parse.answer()) >= MIN_WORDS_AMID_ASIDES:
                found = self._interpretation(parse, heard)
                return found._replace(
                    answer=tuple(at + start - len(lead_in) for at in found.answer)
                )
        return None

    def _interpretation(self, parse: Parse, words: Sequence[str]) -> Interpretation:
        places = parse.answer()
        meaning: Meaning = self._semantics(parse.tree(words), [words[place] for place in places])
        return Interpretation(meaning.value, places, meaning.slots, meaning.is_valid)

    def _outline(self, parse: Parse, words: Sequence[str]) -> object:
        """All that a value depends on. A builtin has one value for its words."""
        builtins, tree = self._semantics.builtins, parse.tree(words)
        return [(node.rule, node.words, node.rule in builtins or node.items) for node in tree]
