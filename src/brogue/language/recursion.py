"""Turn recursive rules into networks with loops, where that leaves their language as it is.

Rules that refer to each other may all do so at their ends, or all at their starts. One rule may
refer to itself at both. This is the exact case of Mohri and Nederhof's regular approximation.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from brogue.language.expansion import (
    NULL,
    Choice,
    Expansion,
    GrammarError,
    Marked,
    Network,
    Phrase,
    Reference,
    Repeat,
    Rules,
    Series,
    check_depth,
    parts,
    series,
)
from brogue.language.tree import Enter, Mark, Wrap

MAX_PRODUCTIONS = 100_000


class _Production(NamedTuple):
    """One alternative of a rule, cut at its recursive references."""

    calls: tuple[Reference, ...] = ()
    stretches: tuple[tuple[Expansion, ...], ...] = ((),)  # before, between and after the calls
    cost: float = 0.0

    def then(self, other: _Production) -> _Production:
        joint = self.stretches[-1] + other.stretches[0]
        stretches = (*self.stretches[:-1], joint, *other.stretches[1:])
        return _Production(self.calls + other.calls, stretches, self.cost + other.cost)

    def fits(self, left: bool, right: bool) -> bool:
        """Whether it has no calls but at these edges."""
        before, after = self.stretches[0], self.stretches[-1]
        return len(self.calls) <= (left and _is_silent(before)) + (right and _is_silent(after))


def without_recursion(rules: Rules) -> Rules:
    """Only the rules that the root can reach are kept, and each of those must exist."""
    named: dict[str, Expansion] = {}
    for group, is_recursive in _groups(rules):
        bodies = {rule: rules.named[rule] for rule in group}
        named |= _networks(bodies) if is_recursive else bodies
    return Rules(rules.root, named)


def _groups(rules: Rules) -> list[tuple[list[str], bool]]:
    """The rules that reach each other, by Tarjan's algorithm, and whether they make a cycle."""
    groups: list[tuple[list[str], bool]] = []
    stack: list[str] = []
    places: dict[str, float] = {}  # on the stack; infinite once a rule has its group

    def lowest_reached(expansion: Expansion, depth: int) -> float:
        lowest = float("inf")
        for reference in _references(expansion):
            if (rule := reference.rule) not in rules.named:
                raise GrammarError(f"there is no rule {rule} in this grammar", reference.line)
            if rule not in places:
                check_depth(depth, reference.line)
                places[rule] = place = len(stack)
                stack.append(rule)
                if (reached := lowest_reached(rules.named[rule], depth + 1)) >= place:
                    groups.append((stack[place:], reached == place))
                    places.update(dict.fromkeys(stack[place:], float("inf")))
                    del stack[place:]
                else:
                    lowest = min(lowest, reached)
            lowest = min(lowest, places[rule])
        return lowest

    lowest_reached(rules.root, 0)
    return groups


def _networks(bodies: dict[str, Expansion]) -> dict[str, Expansion]:
    """Each rule has a state for its start, and the next for its end."""
    rows = [(rule, way) for rule, body in bodies.items() for way in _productions(body, bodies)]
    edges = [(False, True), (True, False)] + [(True, True)] * (len(bodies) == 1)
    fitting = [edge for edge in edges if all(way.fits(*edge) for _, way in rows)]
    if not fitting:
        raise _not_regular(next(way.calls[0] for _, way in rows if not way.fits(*edges[-1])))
    left, right = fitting[0]
    starts = {rule: 2 * number + 1 for number, rule in enumerate(bodies)}
    arcs = [_arc(rule, way, left, starts) for rule, way in rows]
    if right:
        shared, ends = tuple(arcs), {start + 1: 0.0 for start in starts.values()}
        return {rule: Network(shared, ends, start) for rule, start in starts.items()}
    shared = (*arcs, *((0, at, Marked(NULL, Enter(rule, ()))) for rule, at in starts.items()))
    return {rule: Network(shared, {start + 1: 0.0}) for rule, start in starts.items()}


def _arc(
    rule: str, production: _Production, left: bool, starts: dict[str, int]
) -> tuple[int, int, Expansion]:
    source, target = starts[rule], starts[rule] + 1
    calls, stretches = list(production.calls), list(production.stretches)
    items: list[Expansion] = [Phrase(cost=production.cost)]
    if calls and left and _is_silent(stretches[0]):
        source = starts[calls.pop(0).rule] + 1
        items.append(Marked(NULL, Wrap(rule, _marks(stretches.pop(0)))))
    items += stretches[0]
    if calls:
        target = starts[calls[0].rule]
        items.append(Marked(NULL, Enter(calls[0].rule, _marks(stretches[1]))))
    return source, target, series(*items)


def _productions(expansion: Expansion, group: Collection[str]) -> list[_Production]:
    call = next((part for part in _references(expansion) if part.rule in group), None)
    match expansion:
        case _ if call is None:
            return [_Production((), ((expansion,),))]
        case Reference():
            return [_Production((expansion,), ((), ()))]
        case Repeat(_, _, 0):
            return [_Production()]
        case Repeat(item, 1, 1):
            return _productions(item, group)
        case Repeat(item, 0, 1):
            return _productions(Choice((NULL, item), expansion.costs), group)
        case Choice(options, costs):
            return [
                way._replace(cost=way.cost + cost)
                for option, cost in zip(options, costs or [0.0] * len(options), strict=True)
                for way in _productions(option, group)
            ]
        case Series(items):
            ways = [_Production()]
            for item in items:
                following = _productions(item, group)
                if len(ways) * len(following) > MAX_PRODUCTIONS:
                    raise GrammarError(f"the rule {call.rule} recurs in too many ways", call.line)
                ways = [way.then(rest) for way in ways for rest in following]
                if any(len(way.calls) > 2 for way in ways):
                    raise _not_regular(call)
            return ways
    raise _not_regular(call)


def _references(expansion: Expansion) -> Iterator[Reference]:
    return (part for part in parts(expansion) if isinstance(part, Reference))


def _is_silent(items: Sequence[Expansion]) -> bool:
    return all(part == NULL or isinstance(part, Series | Marked) for part in parts(*items))


def _marks(items: Sequence[Expansion]) -> tuple[Mark, ...]:
    return tuple(part.mark for part in parts(*items) if isinstance(part, Marked))


def _not_regular(call: Reference) -> GrammarError:
    problem = f"the rule {call.rule} may refer to itself only at its start or its end"
    return GrammarError(f"{problem}: use a repeat", call.line)
