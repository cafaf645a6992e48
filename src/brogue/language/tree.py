"""Marks on a grammar's arcs, and the parse tree that the marks along a path spell."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Assignment:
    """A literal tag that takes the place of those that its rule has gathered."""

    text: str


@dataclass(frozen=True, slots=True)
class Script:
    text: str
    line: int
    file: str


@dataclass(frozen=True, slots=True)
class Written:
    """The words just said, as the grammar spells them. Scripts see this spelling."""

    text: str


@dataclass(frozen=True, slots=True)
class Enter:
    rule: str
    # Set for a tail call, which ends its caller when it ends: the tags that the caller has left.
    then: tuple[Mark, ...] | None = None


@dataclass(frozen=True, slots=True)
class Wrap:
    """Left recursion: the rule just matched turns out to be the start of this one."""

    rule: str
    before: tuple[Mark, ...]


@dataclass(frozen=True, slots=True)
class Leave:
    pass


type Mark = str | Assignment | Script | Written | Enter | Wrap | Leave  # a string is a literal tag


@dataclass(slots=True)
class Node:
    """One use of a rule."""

    rule: str
    items: list[Mark | int] = field(default_factory=list)  # a number is a child's place in the tree
    words: list[str] = field(default_factory=list)  # its own, without fillers
    then: tuple[Mark, ...] | None = None

    @property
    def tags(self) -> list[str]:
        return [item for item in self.items if isinstance(item, str)]


type Tree = list[Node]  # children before their parents, so the root is last
ROOT = ""


def tree_of(path: Iterable[tuple[str | None, Mark | None]]) -> Tree:
    """From the word and the mark of each arc."""
    tree: Tree = []
    stack = [Node(ROOT)]
    for word, mark in path:
        if word:
            stack[-1].words.append(word)
        match mark:
            case str():
                stack[-1].items.append(mark)
            case Enter(rule, then):
                stack.append(Node(rule, then=then))
            case Wrap(rule, before):
                tree.append(first := stack.pop())
                stack.append(Node(rule, [*before, len(tree) - 1], then=first.then))
            case Leave():
                while True:
                    tree.append(child := stack.pop())
                    stack[-1].items += [len(tree) - 1, *(child.then or ())]
                    if child.then is None:
                        break
            case _ if mark:
                stack[-1].items.append(mark)
    return [*tree, *stack]
