"""Head-body-tail units: a word's head depends on the word before it, its tail on the next."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.context import CENTRE, LEFT, NOTHING, RIGHT, SILENCE
from brogue.acoustic.hmm.tree import Branch, ContextTree, Node, Question
from brogue.lexicon import Lexicon, Pronunciation
from brogue.model import Model
from brogue.train.estimate.shard import Shard

PARTS = ("head", "body", "tail")
NEIGHBOUR = {"head": LEFT, "tail": RIGHT}  # the side that a part depends on

Neighbours = Counter[tuple[str, str]]  # how often a head or a tail met each unit of another word


def part_of(unit: str) -> str:
    return unit.rpartition(".")[2]


def word_units(vocabulary: Iterable[str], states: Sequence[int]) -> tuple[Lexicon, ContextTree]:
    """Three units for each word and one state of silence, as yet without context."""
    units = {word: tuple(f"{word}.{part}" for part in PARTS) for word in sorted(vocabulary)}
    lengths = {unit: n for three in units.values() for unit, n in zip(three, states, strict=True)}
    lexicon = Lexicon({word: (Pronunciation(three),) for word, three in units.items()})
    return lexicon, ContextTree.without_context({SILENCE: 1, **lengths})


def state_parts(tree: ContextTree) -> np.ndarray:
    """For each tied state: "head", "body", "tail" or silence."""
    return np.array([part_of(unit) for unit in tree.units])[tree.owners[:, 0]]


def words_of_states(tree: ContextTree, states: np.ndarray) -> list[str]:
    owners = {tree.units[unit] for unit in tree.owners[states, 0]} - {SILENCE}
    return sorted({unit.rpartition(".")[0] for unit in owners})


def count_neighbours(tree: ContextTree, shard: Shard) -> Neighbours:
    """The edge of a recording counts as silence."""
    names = (*tree.units, SILENCE)
    contexts, _ = shard.aligned.contexts(tree)
    counts: Neighbours = Counter()
    for part, slot in NEIGHBOUR.items():
        pairs, times = np.unique(contexts[:, [CENTRE, slot]], axis=0, return_counts=True)
        for (unit, neighbour), count in zip(pairs, times.tolist(), strict=True):
            if part_of(names[unit]) == part:
                counts[names[unit], names[neighbour]] += count
    return counts


def with_contexts(model: Model, contexts: Iterable[tuple[str, str]]) -> Model:
    """Give each (unit, neighbour) copies of the unit's states. Others back off to the originals."""
    roots = {unit: list(trees) for unit, trees in model.tree.roots.items()}
    copied = list(range(model.tree.state_count))
    for unit, neighbour in sorted(contexts):
        slot = NEIGHBOUR[part_of(unit)]
        members = (SILENCE, NOTHING) if neighbour == SILENCE else (neighbour,)
        for position, general in enumerate(roots[unit]):
            roots[unit][position] = Branch(Question(neighbour, slot, members), len(copied), general)
            copied.append(_backoff(general))
    return replace(
        model,
        tree=ContextTree({unit: tuple(trees) for unit, trees in roots.items()}),
        durations=model.durations.select(np.array(copied)),
        scorer=model.mixtures.select(np.array(copied)),
    )


def backoff_states(tree: ContextTree) -> np.ndarray:
    """For each tied state, the one that stands in for it in a context that has none of its own."""
    roots: Sequence[Sequence[Node]] = list(tree.roots.values())
    return np.array([_backoff(roots[unit][position]) for unit, position in tree.owners])


def _backoff(node: Node) -> int:
    while isinstance(node, Branch):
        node = node.no
    return node
