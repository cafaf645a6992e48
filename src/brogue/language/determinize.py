"""Turn a transducer into a small word automaton with no empty arcs."""

from brogue.language.automaton import WordAutomaton
from brogue.language.expansion import GrammarError
from brogue.language.transducer import END, START, Parse, Transducer

SPARE_STEPS = 500_000
STEPS_AN_ARC = 20

# A state's cost of ending, if it may, and the target for each word and cost.
_State = tuple[float | None, dict[tuple[str, float], int]]


def determinize(transducer: Transducer) -> WordAutomaton:
    states = _subsets(transducer)
    numbers = _merge_endings(states)
    kept = {number: state for state, number in enumerate(numbers)}
    arcs = [
        (number, numbers[target], word, cost)
        for number, state in kept.items()
        for (word, cost), target in states[state][1].items()
    ]
    endings = {number: states[state][0] for number, state in kept.items()}
    finals = {number: cost for number, cost in endings.items() if cost is not None}
    return WordAutomaton.from_arcs(arcs, finals, [numbers[0]])


def _subsets(transducer: Transducer) -> list[_State]:
    """The subset construction. A word and its cost count as one label, so that it always ends."""
    subsets = [frozenset([START])]
    numbers = {subsets[0]: 0}
    states: list[_State] = []
    arc_count = sum(len(arcs) for by_word in transducer.arcs for arcs in by_word.values())
    steps_left = SPARE_STEPS + STEPS_AN_ARC * arc_count
    for subset in subsets:
        reached = transducer.closure([(Parse(), state) for state in subset])
        targets: dict[tuple[str, float], set[int]] = {}
        for state, parse in reached.items():
            steps_left -= 1 + len(transducer.arcs[state])
            for word, arc in transducer.spoken_arcs(state):
                targets.setdefault((word, round(parse.cost + arc.cost, 3)), set()).add(arc.target)
        if steps_left < 0:
            raise GrammarError("the same words fit the grammar in too many ways: simplify it")
        moves = {}
        for label, found in targets.items():
            moves[label] = numbers.setdefault(target := frozenset(found), len(subsets))
            if moves[label] == len(subsets):
                subsets.append(target)
        states.append((reached[END].cost if END in reached else None, moves))
    return states


def _merge_endings(states: list[_State]) -> list[int]:
    """New numbers for the states, the same for those that lead on in the same way."""
    same = list(range(len(states)))
    seen: dict[object, int] = {}
    for state, (ending, moves) in reversed(list(enumerate(states))):
        future = (ending, frozenset((label, same[target]) for label, target in moves.items()))
        same[state] = seen.setdefault(future, state)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(state, len(numbers)) for state in same]
