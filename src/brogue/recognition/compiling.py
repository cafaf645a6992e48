"""Make a grammar or an n-gram ready for a model's search."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from brogue.acoustic.mixtures import Mixtures
from brogue.language.automaton import ASIDE, GARBAGE, WordAutomaton
from brogue.language.english import ENGLISH
from brogue.language.grammar import Grammar, Interpretation, load_grammar
from brogue.lexicon import Lexicon
from brogue.model import Model, first_model, load_system
from brogue.recognition.cache import cached_graph
from brogue.search.graph import Graph
from brogue.util.files import FilePath

if TYPE_CHECKING:
    from brogue.studies.accents.ensemble import Ensemble

Check = Callable[[str], bool]

# A loop over more words than this can imitate any speech, and says no more than garbage does.
MAX_NEAR_MISS_WORDS = 200


@dataclass(frozen=True, eq=False)
class CompiledGrammar:
    """A grammar with its search graphs. Any number of recognizers can share it."""

    grammar: Grammar | None  #: None for an n-gram.
    automaton: WordAutomaton | None  # None if it takes only keys
    graph: Graph | None
    near_misses: Graph | None  # any string of its words, to tell what was said instead
    near_miss_entropy: float  # for each word of such a string
    tree: str  # the fingerprint of the context tree whose states the graphs hold
    check: Check | None = None
    _others: dict[str, Self] = field(default_factory=dict, repr=False)  # by their trees

    @classmethod
    def of(cls, model: Model, grammar: Grammar | None, automaton: WordAutomaton | None) -> Self:
        tree = model.tree_fingerprint
        if automaton is None:
            return cls(grammar, None, None, None, 0.0, tree)
        if isinstance(model.scorer, Mixtures):
            # Gaussians fit an accented word little better than garbage does, and would lose it.
            automaton = automaton.without(ASIDE)
        costs = _near_miss_costs(grammar, model.lexicon) if grammar else {}
        arcs = [(0, 0, word, cost) for word, cost in [*costs.items(), (GARBAGE, 0.0)]]
        loop = model.compile(WordAutomaton.from_arcs(arcs, {0: 0.0})) if costs else None
        own = grammar.word_costs.values() if grammar and costs else [0.0]
        entropy = math.log(sum(math.exp(-cost) for cost in own))
        return cls(grammar, automaton, cached_graph(model, automaton), loop, entropy, tree)

    @property
    def is_loop(self) -> bool:
        """Whether it holds any string of its words."""
        return self.grammar is not None and not self.grammar.has_near_misses

    def for_model(self, model: Model) -> Self:
        """Itself, unless its graphs hold another model's states."""
        if (tree := model.tree_fingerprint) == self.tree:
            return self
        if tree not in self._others:
            self._others[tree] = self.of(model, self.grammar, self.automaton)
        return replace(self._others[tree], check=self.check)

    def is_valid(self, interpretation: Interpretation) -> bool:
        """Whether a value passes the grammar's checks and the user's."""
        return interpretation.is_valid and (not self.check or self.check(interpretation.value))


GrammarSource = FilePath | Iterable[str] | CompiledGrammar


def compile_grammar(
    source: GrammarSource, model: FilePath | Model | Ensemble = "default"
) -> CompiledGrammar:
    """Build a grammar once, so that any `Recognizer` can take it in milliseconds.

    `source` is a builtin's name, a grammar file, or phrases in a list or mapped to their values.
    """
    acoustics = first_model(load_system(model))
    if isinstance(source, CompiledGrammar):
        return source.for_model(acoustics)
    grammar = load_grammar(source, acoustics.lexicon)
    automaton = grammar.automaton if grammar.mode == "voice" else None
    if grammar.lexicon is not acoustics.lexicon:  # it has pronunciations of its own
        acoustics = replace(acoustics, lexicon=grammar.lexicon)
    return CompiledGrammar.of(acoustics, grammar, automaton)


def _near_miss_costs(grammar: Grammar, lexicon: Lexicon) -> dict[str, float]:
    """The answer's own words, and those with which callers correct themselves.

    Without near misses the search would pad or trim what was said until it fitted.
    """
    own = grammar.word_costs
    if len(own) > MAX_NEAR_MISS_WORDS:
        return {}
    corrections = {word: cost for word, cost in ENGLISH.corrections.items() if word in lexicon}
    return corrections | own if corrections or grammar.has_near_misses else {}
