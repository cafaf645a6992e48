"""The inner loop of the search: pass tokens along arcs, a frame at a time."""

import numpy as np

from brogue.search.graph.graph import NO_WORD
from brogue.search.lattice import BOUNDARY, NO_LINK, UNMARKED
from brogue.util.compiled import kernel

TOKEN = np.dtype(
    [("cost", "f8"), ("node", "i4"), ("state", "i4"), ("link", "i4"), ("age", "i4")], align=True
)
_BINS = 64


@kernel
def frame_costs(scores: np.ndarray, best: np.ndarray, scale: float, costs: np.ndarray) -> float:
    """Write how far each score trails its frame's best. Returns the sum of the best, scaled too."""
    total = 0.0
    for frame in range(len(scores)):
        total += best[frame]
        for column in range(scores.shape[1]):
            costs[frame, column] = (best[frame] - scores[frame, column]) * np.float32(scale)
    return scale * total


@kernel
def advance(
    graph: tuple[np.ndarray, np.ndarray, np.ndarray, int],
    durations: tuple[np.ndarray, np.ndarray],
    limits: tuple[float, int, float],
    costs: np.ndarray,
    columns: np.ndarray,
    first_frame: int,
    traces_states: bool,
    tokens: np.ndarray,
    active: int,
    slots: np.ndarray,
    links: np.ndarray,
    linked: int,
) -> tuple[int, int, int, int]:
    """Consume rows of `costs` until they or the room for links run out.

    A frame's new tokens go after the `active` old ones, and are moved to the front when it ends.
    Returns the frames consumed, the tokens and links in use, and the arcs visited.
    """
    first_arc, arcs, lookahead, levels = graph
    junctions = len(lookahead)
    stay, leave = durations
    beam, max_active, lattice_beam = limits
    oldest = stay.shape[1] - 1
    visited = 0
    instant = np.empty(len(tokens), np.int32)  # the new tokens on nodes that take no time
    for frame in range(len(costs)):
        emission = costs[frame]
        best, width = _beam_width(tokens, active, beam, max_active)
        worst = tokens[best].cost + width
        cutoff = np.inf
        if tokens[best].state >= 0:
            cutoff = worst + stay[tokens[best].state, tokens[best].age]
            cutoff += emission[columns[tokens[best].state]]
        total, instants, linked_before = active, 0, linked
        # First the old tokens move, and then the new ones on nodes that take no time, by level.
        for level in range(levels + 1):
            for index in range(active if level == 0 else instants):
                token = tokens[index if level == 0 else instant[index]]
                if (token.cost > worst) if level == 0 else (token.state != -level):
                    continue
                emits = token.state >= 0
                leaving = token.cost + (leave[token.state, token.age] if emits else 0.0)
                begin, end = first_arc[token.node], first_arc[token.node + 1]
                visited += end - begin + emits
                for number in range(begin - emits, end):
                    if number < begin:  # the self-loop
                        node, state, word = token.node, token.state, NO_WORD
                        cost, age = token.cost + stay[state, token.age], min(token.age + 1, oldest)
                    else:
                        arc = arcs[number]
                        node, state, word = arc.target, arc.state, arc.word
                        cost, age = leaving + arc.cost, 0
                    if state >= 0:
                        cost += emission[columns[state]]
                    if not cost < cutoff:
                        continue
                    if state >= 0:
                        cutoff = min(cutoff, cost + width)

                    slot = slots[node]
                    if slot < active or slot >= total or tokens[slot].node != node:
                        if total == len(tokens):
                            continue
                        slots[node] = instant[instants] = slot = total
                        total, instants = total + 1, instants + (state < 0)
                        tokens[slot].node, tokens[slot].state = node, state
                        tokens[slot].cost = np.inf
                    holder = tokens[slot]
                    if cost >= holder.cost + lattice_beam:
                        continue
                    if linked + 2 > len(links):
                        return frame, active, linked_before, visited

                    link = token.link
                    mark = BOUNDARY if node < junctions else UNMARKED
                    if traces_states and state >= 0 and number >= begin:
                        mark = state
                    if mark != UNMARKED or word != NO_WORD:
                        new = links[linked]
                        new.previous, new.competitor, new.word, new.mark = link, NO_LINK, word, mark
                        new.frame, new.cost = first_frame + frame, cost
                        new.cost -= lookahead[node] if node < junctions else 0
                        link, linked = linked, linked + 1
                    competitor, margin = link, abs(cost - holder.cost)
                    if cost < holder.cost:
                        competitor = holder.link
                        holder.cost, holder.link, holder.age = cost, link, age
                    if margin < lattice_beam and competitor != holder.link:
                        new = links[linked]
                        new.previous, new.competitor, new.cost = holder.link, competitor, margin
                        holder.link, linked = linked, linked + 1

        # Past the last frame the cutoff is infinite, and only the end of the graph matters.
        ended = cutoff == np.inf
        kept = 0
        for index in range(active, total):
            token = tokens[index]
            if (token.node == junctions) if ended else (token.state >= 0 and token.cost < cutoff):
                tokens[kept] = token
                kept += 1
        active = kept
        if active == 0:
            break
    return len(costs), active, linked, visited


@kernel
def _beam_width(tokens: np.ndarray, active: int, beam: float, most: int) -> tuple[int, float]:
    """The best token, and the beam, narrowed until it holds about `most` tokens."""
    best, worst = 0, tokens[0].cost
    for index in range(active):
        worst = max(worst, tokens[index].cost)
        if tokens[index].cost < tokens[best].cost:
            best = index
    if active <= most:
        return best, beam
    beam = min(beam, worst - tokens[best].cost + 1)  # keeps the bins fine under a very wide beam
    counts = np.zeros(_BINS, np.int32)
    for index in range(active):
        counts[min(int((tokens[index].cost - tokens[best].cost) / beam * _BINS), _BINS - 1)] += 1
    bins = 0
    while most > 0:
        most -= counts[bins]
        bins += 1
    return best, beam * bins / _BINS
