from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy as scipy_entropy

from brogue.acoustic.hmm.context import LEFT, NOTHING, RIGHT_2, SILENCE, contexts_of
from brogue.acoustic.hmm.growing import Cluster, Grower, entropy
from brogue.acoustic.hmm.polyphones import PolyphoneCounts
from brogue.acoustic.hmm.questions import clustered_classes, questions_about
from brogue.acoustic.hmm.tree import ContextTree
from brogue.lexicon.classes import ARPABET
from brogue.util.ragged import Ragged

PHONES = sorted(ARPABET)
TREE = ContextTree.without_context(dict.fromkeys([SILENCE, *PHONES], 1))
QUESTIONS = questions_about(PHONES, np.zeros((len(PHONES), 3, 1)))


def cluster(frames_of):
    """AH between every left neighbour and a few second right neighbours."""
    pairs = list(product(PHONES, ["S", "IY", "K"]))
    rows = [["T", left, "AH", "T", far] for left, far in pairs]
    contexts = np.array([[*map(TREE.unit_numbers.get, row), 0] for row in rows], np.int16)
    return Cluster(contexts, np.array([frames_of(*pair) for pair in pairs], np.float32))


def nasal_then_far(left, far):
    return [20, 0, 0] if left in ("M", "N", "NG") else [0, 12, 8] if far == "K" else [0, 8, 12]


def test_a_polyphone_sees_two_phones_in_its_word_and_one_across_its_edge():
    symbols = [*"abcdefg", NOTHING]
    starts_word = np.array([1, 0, 0, 1, 0, 1, 0], bool)  # "abc de", then "fg"
    contexts = contexts_of(Ragged.from_lengths(np.arange(7), [5, 2]), starts_word, 7)
    spelled = ["".join(symbols[unit] for unit in row[:5]).replace(NOTHING, ".") for row in contexts]
    assert spelled == ["..abc", ".abcd", "abcd.", ".cde.", "cde..", "..fg.", ".fg.."]


def test_entropy_is_the_textbook_one_times_the_frames():
    assert entropy(np.array([5.0, 0, 15, 20])) == pytest.approx(40 * scipy_entropy([5, 0, 15, 20]))


def test_the_best_split_is_the_one_found_by_trying_every_question():
    rng = np.random.default_rng(0)
    whole = cluster(lambda *_: rng.integers(0, 20, 4))
    grower = Grower(TREE, QUESTIONS, least_frames=200)

    def gain(question):
        sides = [side.frames.sum(axis=0, dtype=float) for side in grower.split(whole, question)]
        allowed = min(map(sum, sides)) >= 200
        return entropy(sum(sides)) - sum(map(entropy, sides)) if allowed else 0

    found, question = grower.best_split(whole)
    assert found == pytest.approx(gain(question), abs=1e-5)
    assert found == pytest.approx(max(map(gain, QUESTIONS)), abs=1e-5)


def test_the_tree_asks_about_what_changes_the_weights_and_then_stops():
    (root,), leaves = Grower(TREE, QUESTIONS, 10).grow([cluster(nasal_then_far)], 50, 1e-3)
    assert (root.question.name, root.question.slot) == ("nasal", LEFT)
    assert root.no.question.slot == RIGHT_2
    assert len(leaves) == 3


def test_limits_on_leaves_and_frames_hold():
    assert len(Grower(TREE, QUESTIONS, 10).grow([cluster(nasal_then_far)], 2)[1]) == 2
    _, leaves = Grower(TREE, QUESTIONS, 500).grow([cluster(nasal_then_far)], 50)
    assert len(leaves) > 1
    assert min(leaf.cluster.frames.sum() for leaf in leaves) >= 500


def test_unknown_phones_get_classes_by_their_sound():
    sounds = np.array([0.0, 10, 0.5, 10.2, 30])[:, None, None] * np.ones((1, 3, 2))
    assert {("p", "r"), ("q", "s")} <= set(clustered_classes("pqrst", sounds).values())
    assert ("p", "r") in {question.members for question in questions_about("pqrst", sounds)}


def test_counts_of_parts_add_up_to_those_of_the_whole():
    rng = np.random.default_rng(0)
    contexts = rng.integers(0, 2, (200, 6)).astype(np.int16)
    gaussians, shares = rng.integers(0, 9, 200), rng.integers(1, 200, 200)

    def counted(part):
        rows = np.arange(len(contexts[part]))
        uses = np.ones(len(rows))
        return PolyphoneCounts.merged(contexts[part], uses, rows, gaussians[part], shares[part])

    whole, added = counted(slice(None)), counted(slice(70)) + counted(slice(70, None))
    assert added.shares.sum() == shares.sum()
    for name in ("contexts", "uses", "shares"):
        np.testing.assert_array_equal(getattr(added, name), getattr(whole, name))
