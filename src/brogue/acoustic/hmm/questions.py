"""What a context tree may ask."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from brogue.acoustic.hmm.context import LEFT, LEFT_2, NOTHING, PLACE, RIGHT, RIGHT_2, SILENCE
from brogue.acoustic.hmm.tree import Question
from brogue.lexicon.classes import ARPABET, PHONETIC_CLASSES

Classes = Mapping[str, Sequence[str]]

POLYPHONE_SLOTS = (LEFT, RIGHT, LEFT_2, RIGHT_2)
PAUSES = {"pause": (SILENCE, NOTHING), "nothing": (NOTHING,)}
IN_WORD = {
    "starts word": ("first", "only"),
    "ends word": ("last", "only"),
    "inside word": ("inner",),
    "whole word": ("only",),
}


def questions_about(phones: Sequence[str], sounds: np.ndarray) -> tuple[Question, ...]:
    """Broad classes come first, since they win ties and say more about unseen contexts.

    `sounds` is each phone's mean features, as (phone, state, feature), for finding classes.
    """
    classes = {**_classes(phones, sounds), **PAUSES, **{phone: (phone,) for phone in phones}}
    by_size = sorted(classes.items(), key=lambda named: -len(named[1]))
    asked = [Question(name, slot, tuple(of)) for slot in POLYPHONE_SLOTS for name, of in by_size]
    return (*asked, *(Question(name, PLACE, places) for name, places in IN_WORD.items()))


def clustered_classes(phones: Sequence[str], sounds: np.ndarray) -> Classes:
    """Every group that forms as the nearest phones are merged, by Ward's criterion."""
    groups = {(phone,): sound.ravel() for phone, sound in zip(phones, sounds, strict=True)}
    found = {}
    while len(groups) > 2:
        names, means = list(groups), np.array(list(groups.values()))
        sizes = np.array([len(name) for name in names])
        one, other = np.array(list(combinations(range(len(names)), 2))).T
        distances = ((means[one] - means[other]) ** 2).sum(axis=1)
        best = (distances / (1 / sizes[one] + 1 / sizes[other])).argmin()
        pair = [one[best], other[best]]
        merged = tuple(sorted(names[pair[0]] + names[pair[1]]))
        del groups[names[pair[0]]], groups[names[pair[1]]]
        groups[merged] = np.average(means[pair], axis=0, weights=sizes[pair])
        found[" ".join(merged)] = merged
    return found


def _classes(phones: Sequence[str], sounds: np.ndarray) -> Classes:
    if 10 * len(ARPABET.intersection(phones)) >= 9 * len(phones):  # allows a few noise phones
        known = {name: sorted(of.intersection(phones)) for name, of in PHONETIC_CLASSES.items()}
        return {name: members for name, members in known.items() if len(members) > 1}
    # A neighbour is heard mostly by its nearer end, so each end has its own classes.
    views = (sounds, sounds[:, 0], sounds[:, -1])
    return {name: of for view in views for name, of in clustered_classes(phones, view).items()}
