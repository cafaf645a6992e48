"""A grammar: the strings of words that it holds, and the value of each."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from brogue.errors import BrogueError, some
from brogue.language import formats, spoken
from brogue.language.automaton import GARBAGE, WordAutomaton
from brogue.language.builtins import BUILTINS, Builtin, builtin, is_builtin
from brogue.language.determinize import determinize
from brogue.language.expansion import (
    Choice,
    Expansion,
    GrammarError,
    Phrase,
    Reference,
    Repeat,
    Rules,
    choice,
    parts,
)
from brogue.language.layout import check_size, lay_out
from brogue.language.transducer import END, Parse, Transducer
from brogue.lexicon import Lexicon
from brogue.util.files import FilePath

# A loop over more words than this can imitate any speech, and would beat right answers.
MAX_NEAR_MISS_WORDS = 100


class Interpretation(NamedTuple):
    value: str
    answer: tuple[int, ...]  # the places of the words that are not fillers
    costs: tuple[float, ...]  # what the grammar charges for each word
    slots: Mapping[str, Any] = {}  # the object that the tags built
    is_valid: bool = True  # false where a check fails, such as a card's check digit
    homophones: tuple[str, ...] = ()  # other values that the same words have


class Grammar:
    mode: Literal["voice", "dtmf"] = "voice"
    keypad: Grammar | None = None

    def __init__(
        self, name: str, kind: Builtin, rules: dict[str, Expansion], lexicon: Lexicon
    ) -> None:
        self.checks = kind.checks
        self.lexicon = lexicon
        self.is_sensitive = kind.checks is not None
        self.has_near_misses = kind.has_near_misses
        self._name, self._kind, self._rules = name, kind, rules
        self._transducer = self._lay_out(kind.answer, kind.utterance)

    @cached_property
    def automaton(self) -> WordAutomaton:
        with _naming(self._name):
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

    def with_near_misses(self, cost: float) -> WordAutomaton:
        """Any other string of the same words may be heard too, at this cost.

        Without that, the search would pad or trim what was said until it fitted.
        """
        if not self._kind.has_near_misses or len(self.word_costs) > MAX_NEAR_MISS_WORDS:
            return self.automaton
        any_word = choice(Phrase((word,), cost=own) for word, own in self.word_costs.items())
        either = Choice((self._kind.answer, Repeat(any_word, 1, None)), (0.0, cost))
        try:
            return determinize(self._lay_out(either))
        except BrogueError, GrammarError:  # they would take it past a limit
            return self.automaton

    def interpret(self, words: Sequence[str]) -> Interpretation | None:
        if (reading := self._reading(self._transducer.read(words).get(END), words)) is None:
            return None
        is_valid = reading.is_valid and (not self.checks or self.checks(reading.value))
        return reading._replace(is_valid=is_valid)

    def progress(
        self, words: Sequence[str]
    ) -> Literal["impossible", "incomplete", "complete", "final"]:
        """An answer is final if nothing but fillers can follow it."""
        if not (reached := self._transducer.read(words)):
            return "impossible"
        if (reading := self._reading(reached.get(END), words)) is None:
            return "incomplete"
        if self._kind.is_whole and self._kind.is_whole(reading.value):
            return "final"
        following = (arc for state in reached for _, arc in self._transducer.spoken_arcs(state))
        return "final" if all(arc.is_filler for arc in following) else "complete"

    def _reading(self, parse: Parse | None, words: Sequence[str]) -> Interpretation | None:
        if parse is None or not (places := parse.answer()):
            return None
        answer = [words[place] for place in places]
        tags = parse.tags()
        if self._kind.value:
            value = self._kind.value(tags or answer)
            return Interpretation(value or "", places, parse.word_costs(), {}, value is not None)
        are_symbols = tags and all(tag.isdigit() or len(set(tag)) == 1 for tag in tags)
        return Interpretation(
            ("" if are_symbols else " ").join(tags or answer), places, parse.word_costs()
        )

    def _lay_out(self, answer: Expansion, root: Expansion | None = None) -> Transducer:
        openers = self._kind.openers
        root = root or (answer if openers is None else spoken.with_fillers(answer, openers))
        with _naming(self._name):
            is_known = cache(lambda word: word == GARBAGE or word in self.lexicon)
            transducer = lay_out(Rules(root, self._rules), is_known)
        transducer.trim()
        return transducer


def load_grammar(source: FilePath | Iterable[str], lexicon: Lexicon) -> Grammar:
    """From a builtin's name, a grammar file, or phrases in a list or mapped to their values."""
    if isinstance(source, str) and is_builtin(source):
        return _builtin_grammar(source, lexicon)
    if not isinstance(source, str | os.PathLike):
        name = "the phrase list"
        with _naming(name, "phrase"):
            return _written_grammar(name, formats.phrase_rules(source), lexicon)
    if not os.path.exists(source):  # noqa: PTH110, since Path.exists fails on a very long name
        raise BrogueError(
            f"there is no grammar {source}: give a grammar file or one of {', '.join(BUILTINS)}"
        )
    with _naming(str(source)):
        return _written_grammar(str(source), formats.read_rules(Path(source)), lexicon)


def _builtin_grammar(name: str, lexicon: Lexicon) -> Grammar:
    """A builtin makes do with those of its words that the model knows."""
    with _naming(f"the grammar {name}"):
        grammar = Grammar(name, builtin(name, lexicon), {}, lexicon)
    if grammar.word_costs:
        return grammar
    if not lexicon.entries:
        raise BrogueError("this model has no word list of its own: give another grammar")
    raise BrogueError(
        f"the model lacks the words for {name}: it knows {some(lexicon.entries)}, "
        "so give a list of phrases or the grammar `words`"
    )


def _written_grammar(name: str, rules: Rules, lexicon: Lexicon) -> Grammar:
    """Every word that a user wrote must be known."""
    named = dict(rules.named)
    lines: dict[str, int] = {}
    for part in parts(rules.root, *rules.named.values()):
        if isinstance(part, Phrase) and part.line:
            lines |= {word: part.line for word in part.words if word not in lines}
        elif isinstance(part, Reference) and part.rule.startswith("builtin:"):
            named[part.rule] = _borrowed(part, lexicon)
    try:
        lexicon.require(lines)
    except BrogueError as error:
        line = min(line for word, line in lines.items() if word not in lexicon)
        raise GrammarError(str(error), line) from error
    check_size(Rules(rules.root, named))
    grammar = Grammar(name, Builtin(rules.root, openers=None), named, lexicon)
    if not grammar.word_costs:
        raise GrammarError("nothing can be said in it: give it some words, and each rule a way out")
    return grammar


def _borrowed(reference: Reference, lexicon: Lexicon) -> Expansion:
    try:
        kind = builtin(reference.rule, lexicon)
    except GrammarError as error:
        raise GrammarError(str(error), reference.line) from error
    if kind.value or kind.checks:
        raise GrammarError(f"{reference.rule} cannot be part of another grammar", reference.line)
    return kind.answer


@contextmanager
def _naming(name: str, unit: str = "line") -> Iterator[None]:
    try:
        yield
    except GrammarError as error:
        place = f"{name}, {unit} {error.line}" if error.line else name
        raise BrogueError(f"{place}: {error}") from error
