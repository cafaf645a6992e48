"""A unit's context: two units each side within a word, one across a word boundary.

A context is a row of integers. Units are indexes into the model's list of units, and the length
of that list stands for no unit.
"""

import numpy as np

from brogue.util.ragged import Ragged

LEFT_2, LEFT, CENTRE, RIGHT, RIGHT_2, PLACE = range(6)
SLOT_NAMES = ("-2", "-1", "0", "+1", "+2", "place")
PLACES = ("inner", "first", "last", "only")  # of a unit in its word
SILENCE = "<sil>"  # the first unit of every model, and a word to itself
NOTHING = "<none>"


def contexts_of(utterances: Ragged, starts_word: np.ndarray, nothing: int) -> np.ndarray:
    """The context of every unit. `starts_word` is true for each word's first unit."""
    units = utterances.values
    before = np.arange(len(units)) - np.repeat(utterances.offsets[:-1], utterances.lengths)
    after = np.repeat(utterances.lengths, utterances.lengths) - before - 1
    ends_word = np.roll(starts_word, -1)
    contexts = np.empty((len(units), len(SLOT_NAMES)), np.int16)
    contexts[:, LEFT_2] = np.where((before >= 2) & ~starts_word, np.roll(units, 2), nothing)
    contexts[:, LEFT] = np.where(before >= 1, np.roll(units, 1), nothing)
    contexts[:, CENTRE] = units
    contexts[:, RIGHT] = np.where(after >= 1, np.roll(units, -1), nothing)
    contexts[:, RIGHT_2] = np.where((after >= 2) & ~ends_word, np.roll(units, -2), nothing)
    contexts[:, PLACE] = starts_word + 2 * ends_word
    return contexts
