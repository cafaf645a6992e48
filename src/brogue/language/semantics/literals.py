"""The value of a grammar that has no scripts: its tags in order, or else its words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from brogue.language.base import Builtin, kind_of
from brogue.language.tree import ROOT, Assignment, Node, Tree

FIXED_LENGTH = re.compile(r"[?;&]\s*length=")


class Meaning(NamedTuple):
    value: str
    slots: dict[str, Any]
    is_valid: bool


@dataclass(frozen=True)
class Literals:
    builtins: Mapping[str, Builtin]  # by the name of their rule
    separator: str = " "  # of words

    def __call__(self, tree: Tree, answer: Sequence[str]) -> Meaning:
        if builtin := self.builtins.get(ROOT):
            return builtin_meaning(builtin, tree[-1])
        # Two numbers of any length would run together: 12 and 5 must not be the same as 1 and 25.
        are_apart = sum(self._has_open_length(node) for node in tree) > 1
        gathered: list[list[str]] = []
        is_valid = True
        for node in tree:
            if builtin := self.builtins.get(node.rule):
                meaning = builtin_meaning(builtin, node)
                is_valid &= meaning.is_valid
                is_one_tag = are_apart or builtin.value or builtin.checks
                gathered.append([meaning.value] if is_one_tag else node.tags)
            else:
                gathered.append(_gather(node, gathered))
        tags = gathered[-1]
        if not tags:
            return Meaning(self.separator.join(answer), {}, is_valid)
        return Meaning(" ".join(tags) if are_apart else _joined(tags), {}, is_valid)

    def _has_open_length(self, node: Node) -> bool:
        is_fixed = kind_of(node.rule) == "boolean" or FIXED_LENGTH.search(node.rule)
        return node.rule in self.builtins and not is_fixed


def builtin_meaning(builtin: Builtin, node: Node) -> Meaning:
    if builtin.value:
        value = builtin.value(node.tags or node.words)
    else:
        value = _joined(node.tags) or " ".join(node.words)
    is_valid = value is not None and (builtin.checks is None or builtin.checks(value))
    return Meaning(value or "", {}, is_valid)


def _gather(node: Node, children: list[list[str]]) -> list[str]:
    tags: list[str] = []
    for item in node.items:
        match item:
            case int():
                tags += children[item]
            case str():
                tags.append(item)
            case Assignment(text):
                tags = [text] if text else []
    return tags


def _joined(tags: list[str]) -> str:
    are_symbols = all(tag.isdigit() or len(set(tag)) == 1 for tag in set(tags))
    return ("" if are_symbols else " ").join(tags)
