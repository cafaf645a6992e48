"""Turn a transducer into a small word automaton with no empty arcs."""

from brogue.language.automaton import WordAutomaton
from brogue.language.expansion import GrammarError
from brogue.language.transducer import END, START, Parse, Transducer

SPARE_STEPS = 100_000
STEPS_AN_ARC = 6

# A state's cost of ending, if it may, and its moves: a word and a cost, and their target.
_State = tuple[float | None, list[tuple[tuple[str, float], int]]]


def determinize(transducer: Transducer) -> WordAutomaton:
    """Where words fit in so many ways that sets of states would multiply, the ways stay apart."""
    arc_count = sum(len(arcs) for by_word in transducer.arcs for arcs in by_word.values())
    steps = STEPS_AN_ARC * arc_count
    states = _subsets(transducer, True, steps) or _subsets(transducer, False, steps + SPARE_STEPS)
    if states is None:
        raise GrammarError("too much in the grammar can be left out: simplify its repeats")
    numbers = _merge_endings(states)
    kept = {number: state for state, number in enumerate(numbers)}
    arcs = [
        (number, numbers[target], word, cost)
        for number, state in kept.items()
        for (word, cost), target in states[state][1]
    ]
    endings = {number: states[state][0] for number, state in kept.items()}
    finals = {number: cost for number, cost in endings.items() if cost is not None}
    return WordAutomaton.from_arcs(arcs, finals, [numbers[0]])


def _subsets(transducer: Transducer, joins: bool, steps_left: int) -> list[_State] | None:
    """The subset construction, or None if it takes too many steps. Without `joins`, every subset
    is of one state. A word and its cost count as one label, so that it always ends."""
    subsets = [frozenset([START])]
    numbers = {subsets[0]: 0}
    states: list[_State] = []
    for subset in subsets:
        reached = transducer.closure([(Parse(order=-state), state) for state in subset])
        targets: dict[tuple[str, float], set[int]] = {}
        for state, parse in reached.items():
            steps_left -= 1 + len(transducer.arcs[state])
            for word, arc in transducer.spoken_arcs(state):
                targets.setdefault((word, round(parse.cost + arc.cost, 3)), set()).add(arc.target)
        if steps_left < 0:
            return None
        moves = []
        for label, found in targets.items():
            for target in [frozenset(found)] if joins else (frozenset([one]) for one in found):
                if numbers.setdefault(target, len(subsets)) == len(subsets):
                    subsets.append(target)
                moves.append((label, numbers[target]))
        states.append((reached[END].cost if END in reached else None, moves))
    return states


def _merge_endings(states: list[_State]) -> list[int]:
    """New numbers for the states, the same for those that lead on in the same way."""
    same = list(range(len(states)))
    seen: dict[object, int] = {}
    for state, (ending, moves) in reversed(list(enumerate(states))):
        future = (ending, frozenset((label, same[target]) for label, target in moves))
        same[state] = seen.setdefault(future, state)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(state, len(numbers)) for state in same]
