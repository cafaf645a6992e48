"""Put the words of several accents' models into one model."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.tree import Branch, ContextTree, Node
from brogue.acoustic.mixtures import Mixtures
from brogue.lexicon import Lexicon, Pronunciation
from brogue.model import Model
from brogue.util.ragged import offsets_of


def multi_transitional(members: Mapping[str, Model]) -> Model:
    """MULTI: each word has a pronunciation for each accent, and pauses share all the silences."""
    words = {accent: model.lexicon.entries for accent, model in members.items()}
    return _merged(members, words, silences=members)


def with_borrowed_words(accent: str, members: Mapping[str, Model]) -> Model:
    """The accent's model, with any word that it lacks taken from the first accent that has it."""
    words: dict[str, set[str]] = {}
    for lender in dict.fromkeys([accent, *members]):
        words[lender] = set(members[lender].lexicon.entries).difference(*words.values())
    return replace(_merged(members, words, silences=[accent]), about=members[accent].about)


def _merged(
    members: Mapping[str, Model], words: Mapping[str, Collection[str]], silences: Collection[str]
) -> Model:
    """Keep `words[accent]` of each member. The members must share a front end."""
    models = list(members.values())
    counts = [model.tree.state_count for model in models]
    first_state = dict(zip(members, offsets_of(counts).tolist(), strict=False))
    lexicon = _lexicon(members, words)
    roots, states = _roots(members, lexicon, first_state)
    quiet = np.array([first_state[accent] for accent in silences])  # silence is a model's state 0
    mixtures = Mixtures.joined([model.mixtures for model in models])
    durations = Durations(
        np.concatenate([model.durations.stay for model in models]),
        np.concatenate([model.durations.leave for model in models]),
    )
    return replace(
        models[0],
        tree=ContextTree(roots),
        durations=durations.select(np.append(quiet[0], states)),
        scorer=Mixtures.joined([_pooled(mixtures.select(quiet)), mixtures.select(states)]),
        lexicon=lexicon,
        about={"kind": "a pronunciation for each accent", "accents": ", ".join(members)},
    )


def _unit_name(accent: str, unit: str) -> str:
    return f"{accent}/{unit}"


def _lexicon(members: Mapping[str, Model], words: Mapping[str, Collection[str]]) -> Lexicon:
    entries = defaultdict(list)
    for accent, kept in words.items():
        for word in kept:
            for units, cost in members[accent].lexicon.entries[word]:
                renamed = tuple(_unit_name(accent, unit) for unit in units)
                entries[word].append(Pronunciation(renamed, cost))
    return Lexicon({word: tuple(entries[word]) for word in sorted(entries)})


def _roots(
    members: Mapping[str, Model], lexicon: Lexicon, first_state: Mapping[str, int]
) -> tuple[dict[str, tuple[Node, ...]], np.ndarray]:
    """The trees of the lexicon's units, and where states 1 onwards are among all the members'."""
    roots: dict[str, tuple[Node, ...]] = {SILENCE: (0,)}
    states: list[int] = []
    used = set(lexicon.phones)

    def copied(accent: str, node: Node) -> Node:
        if not isinstance(node, Branch):
            states.append(first_state[accent] + node)
            return len(states)
        # A neighbouring word is the same context in whichever accent it was said.
        units = node.question.members
        renamed = (_unit_name(other, unit) for other in members for unit in units)
        question = replace(node.question, members=(*units, *renamed))
        return Branch(question, copied(accent, node.yes), copied(accent, node.no))

    for accent, model in members.items():
        for unit, trees in model.tree.roots.items():
            if (name := _unit_name(accent, unit)) in used:
                roots[name] = tuple(copied(accent, tree) for tree in trees)
    return roots, np.array(states)


def _pooled(mixtures: Mixtures) -> Mixtures:
    """One state that is any of these, with equal chances."""
    weights = mixtures.weights / mixtures.state_count
    return Mixtures(mixtures.offsets[[0, -1]], weights, mixtures.means, mixtures.variances)
