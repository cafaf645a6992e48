"""Decision trees that tie the states of units in context."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from brogue.acoustic.hmm.context import CENTRE, NOTHING, PLACE, PLACES, SILENCE
from brogue.util.ragged import distinct
from brogue.util.storage import are_indices, require, storable


@storable("Question")
@dataclass(frozen=True)
class Question:
    """Is one of these units in this slot of the context?"""

    name: str
    slot: int
    members: tuple[str, ...]

    def check(self) -> None:
        require(are_indices(self.slot, PLACE + 1), "a question asks about no part of the context")


@storable("Branch")
@dataclass(frozen=True)
class Branch:
    question: Question
    yes: Node
    no: Node


Node = Branch | int  # a leaf is the number of its tied state


def leaves(node: Node) -> Iterator[int]:
    if isinstance(node, Branch):
        yield from leaves(node.yes)
        yield from leaves(node.no)
    else:
        yield node


def with_leaves(node: Node, change: Callable[[int], Node]) -> Node:
    if isinstance(node, Branch):
        return Branch(node.question, with_leaves(node.yes, change), with_leaves(node.no, change))
    return change(node)


@storable("ContextTree")
@dataclass(frozen=True, eq=False)
class ContextTree:
    roots: Mapping[str, tuple[Node, ...]]  # for each unit, a tree for each of its states in turn
    skippable: tuple[int, ...] = ()  # tied states that may take no time, like a network's blank

    def __post_init__(self) -> None:
        if self.units[0] != SILENCE or sorted(self._owners) != list(range(self.state_count)):
            raise ValueError("the context tree must start with silence and use every state")

    def check(self) -> None:
        require(all(self.roots.values()), "a unit has no states")
        states = (list(self._owners), self.skippable)
        require(
            all(are_indices(one, self.state_count) for one in states), "a state is not in the tree"
        )

    @classmethod
    def without_context(cls, lengths: Mapping[str, int]) -> Self:
        """Each unit has this many states of its own."""
        states = count()
        return cls({unit: tuple(next(states) for _ in range(n)) for unit, n in lengths.items()})

    @cached_property
    def units(self) -> tuple[str, ...]:
        return tuple(self.roots)

    @cached_property
    def unit_numbers(self) -> dict[str, int]:
        return {unit: number for number, unit in enumerate(self.units)}

    @property
    def state_count(self) -> int:
        return len(self._owners)

    @cached_property
    def owners(self) -> np.ndarray:
        """For each tied state, its unit and its position among that unit's states."""
        return np.array([self._owners[state] for state in range(self.state_count)])

    @cached_property
    def _owners(self) -> dict[int, tuple[int, int]]:
        return {
            state: (unit, position)
            for unit, trees in enumerate(self.roots.values())
            for position, tree in enumerate(trees)
            for state in leaves(tree)
        }

    def with_leaves(self, change: Callable[[int], Node]) -> Self:
        roots = {
            unit: tuple(with_leaves(tree, change) for tree in trees)
            for unit, trees in self.roots.items()
        }
        return replace(self, roots=roots)

    def answers(self, question: Question, contexts: np.ndarray) -> np.ndarray:
        return self.membership(question)[contexts[:, question.slot]]

    def states(self, contexts: np.ndarray) -> np.ndarray:
        """The tied states of each context, in a table padded with -1."""
        example, group = distinct(contexts[:, CENTRE], *np.delete(contexts, CENTRE, axis=1).T)
        contexts = contexts[example]
        table = np.full((len(contexts), max(map(len, self.roots.values()))), -1, np.int32)
        bounds = np.searchsorted(contexts[:, CENTRE], np.arange(len(self.units) + 1))
        for unit, trees in enumerate(self.roots.values()):
            for position, tree in enumerate(trees):
                rows = np.arange(bounds[unit], bounds[unit + 1])
                self._descend(tree, contexts, rows, table[:, position])
        return table[group]

    def _descend(self, node: Node, contexts: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
        if not isinstance(node, Branch):
            out[rows] = node
        elif len(rows):
            yes = self.membership(node.question)[contexts[rows, node.question.slot]]
            self._descend(node.yes, contexts, rows[yes], out)
            self._descend(node.no, contexts, rows[~yes], out)

    def membership(self, question: Question) -> np.ndarray:
        """The answer for each value that the question's slot can hold."""
        if question not in self._memberships:
            symbols = PLACES if question.slot == PLACE else (*self.units, NOTHING)
            members = set(question.members)
            self._memberships[question] = np.array([symbol in members for symbol in symbols])
        return self._memberships[question]

    @cached_property
    def _memberships(self) -> dict[Question, np.ndarray]:
        return {}
