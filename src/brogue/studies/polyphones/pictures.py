"""Plots of polyphone usage and coverage, and drawings of context trees."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from brogue.acoustic.hmm.context import PLACE, SLOT_NAMES
from brogue.acoustic.hmm.tree import Branch, ContextTree, Node, Question, leaves
from brogue.errors import BrogueError, some
from brogue.evaluation.report import Plot, label, new_figure
from brogue.studies.polyphones.coverage import Coverage, Usage

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN_POLYPHONES = 300
Route = tuple[Question | bool, ...]  # questions and their answers from the root, then a question


def usage_plot(usages: Sequence[tuple[str, Usage]]) -> Plot:
    """Every set on the same polyphones: the commonest of the first set."""
    first, ranking = usages[0]
    commonest = [polyphone for polyphone, _ in ranking.most_common(SHOWN_POLYPHONES)]
    figure = new_figure(height=0.6 + 1.2 * len(usages))
    rows = figure.subplots(len(usages), sharex=True, squeeze=False)[:, 0]
    for axes, (name, usage) in zip(rows, usages, strict=True):
        counts = np.array([usage[polyphone] for polyphone in commonest])
        axes.stairs(counts / max(counts.max(), 1), fill=True)
        axes.set_ylim(0, 1.05)
        axes.set_title(label(name), loc="left", fontsize=10)
    rows[-1].set_xlabel(f"polyphones, by their rank in {label(first)}")
    figure.supylabel("relative frequency", fontsize=10)
    return Plot("Polyphone usage", figure)


def coverage_plot(sets: Mapping[str, Mapping[str, Coverage]]) -> Plot:
    """A bar for each set and each way of pronouncing it."""
    figure = new_figure(height=1.2 + 0.6 * len(sets))
    axes = figure.subplots()
    for number, way in enumerate(next(iter(sets.values()))):
        widths = [ways[way].coverage for ways in sets.values()]
        bars = axes.barh(np.arange(len(sets)) + 0.4 * number - 0.2, widths, 0.38, label=way)
        axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set_yticks(range(len(sets)), [*map(label, sets)])
    axes.set(xlabel="distinct polyphones that training also had, %", xlim=(0, 108))
    axes.invert_yaxis()
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return Plot("Polyphone coverage", figure)


def tree_plot(before: ContextTree, after: ContextTree | None, phone: str, state: int) -> Plot:
    """One state's tree, with states counted from 1. What the other tree lacks is coloured."""
    roots = [_root(tree, phone, state) for tree in (before, after) if tree]
    shared = set.intersection(*(set(_routes(root)) for root in roots))
    sizes = [len(list(leaves(root))) for root in roots]
    depth = max((len(route) // 2 + 1 for root in roots for route in _routes(root)), default=1)
    figure = new_figure(max(5, 1 + 1.15 * depth), sum(0.7 + 0.24 * size for size in sizes))
    rows = figure.subplots(len(roots), sharex=True, squeeze=False, height_ratios=sizes)[:, 0]
    titles = ["before (red: pruned)", "after (green: regrown)"] if after else ["the tree"]
    for axes, root, size, title, colour in zip(rows, roots, sizes, titles, "rg", strict=False):
        _draw(axes, root, (), 0, shared, colour)
        axes.set_title(f"{title}, {size} leaves; yes goes up", loc="left", fontsize=10)
        axes.set(xlim=(-0.5, depth + 0.2), ylim=(size - 0.5, -0.5))
        axes.set_axis_off()
    return Plot(f"Context tree for state {state} of {phone}", figure)


def _root(tree: ContextTree, phone: str, state: int) -> Node:
    if phone not in tree.roots:
        raise BrogueError(f"the model has no phone {phone}: choose from {some(tree.units, 60)}")
    if not 1 <= state <= len(tree.roots[phone]):
        raise BrogueError(f"{phone} has no state {state}: choose 1 to {len(tree.roots[phone])}")
    return tree.roots[phone][state - 1]


def _routes(node: Node, route: Route = ()) -> Iterator[Route]:
    if isinstance(node, Branch):
        yield (*route, node.question)
        yield from _routes(node.yes, (*route, node.question, True))
        yield from _routes(node.no, (*route, node.question, False))


def _draw(axes: Axes, node: Node, route: Route, top: int, shared: set[Route], new: str) -> float:
    """Draw a subtree with its leaves on the rows from `top`. Returns the row of its root."""
    column = len(route) // 2
    if not isinstance(node, Branch):
        axes.plot(column - 0.3, top, "o", color="0.3", markersize=4)
        return top
    question, route = node.question, (*route, node.question)
    colour = "0.3" if route in shared else new
    yes = _draw(axes, node.yes, (*route, True), top, shared, new)
    no = _draw(axes, node.no, (*route, False), top + len(list(leaves(node.yes))), shared, new)
    corners = [column + 0.7, column + 0.5, column + 0.5, column + 0.7]
    axes.plot(corners, [yes, yes, no, no], color=colour, linewidth=0.8)
    row = (yes + no) / 2
    axes.plot([column - 0.3, column + 0.5], [row, row], color=colour, linewidth=0.8)
    where = "" if question.slot == PLACE else f"{SLOT_NAMES[question.slot]} "
    asked = label(f"{where}{question.name}?")
    axes.text(column + 0.45, row, asked, color=colour, size=7, ha="right", va="bottom")
    return row
