"""Pruning and regrowing trees, and learning variants."""

from collections import Counter

import numpy as np
import pytest

from brogue.acoustic.hmm.context import LEFT, RIGHT, SILENCE
from brogue.acoustic.hmm.growing import Cluster
from brogue.acoustic.hmm.tree import Branch, ContextTree, Question
from brogue.acoustic.mixtures import Mixtures
from brogue.adapt.confusions import Canonical, Realization, phone_edits
from brogue.adapt.leaves import LEAF_TAU, reweighted
from brogue.adapt.regrowing import NodeStatistics, Regrower
from brogue.adapt.variants import keeping_used, learn_variants
from brogue.corpus import read_corpus
from brogue.lexicon import Lexicon
from brogue.model import load_model
from brogue.train.estimate.shard import prepare, realign
from brogue.train.estimate.stats import Stats
from brogue.train.workspace import Workspace
from tests.fixtures.tones import WORDS

AFTER_A, BEFORE_A = Question("a", LEFT, ("a",)), Question("a", RIGHT, ("a",))
OLD = Branch(AFTER_A, 2, 3)
TREE = ContextTree({SILENCE: (0,), "a": (1,), "b": (OLD,)})
# The phone b in aba, abb, bba and bbb.
CONTEXTS = np.array([[3, left, 2, right, 3, 0] for left in (1, 2) for right in (1, 2)])
BY_LEFT, BY_RIGHT = [0, 0, 1, 1], [0, 1, 0, 1]


def cluster(gaussians, frames):
    """Each context has all its frames on one Gaussian."""
    return Cluster(CONTEXTS, frames * np.eye(3)[gaussians])


def regrown(new):
    regrower = Regrower(TREE, [AFTER_A, BEFORE_A])
    return regrower.regrown(OLD, NodeStatistics(cluster(BY_LEFT, 500), new)), regrower.ancestry


@pytest.mark.parametrize("new", [cluster(BY_LEFT, 2000), cluster(BY_RIGHT, 10)])
def test_a_tree_stays_if_the_new_speech_agrees_or_is_scarce(new):
    assert regrown(new) == (Branch(AFTER_A, 0, 1), [{2: 1.0}, {3: 1.0}])


def test_a_leaf_splits_where_the_new_speech_diverges():
    tree, ancestry = regrown(cluster([2, 0, 1, 1], 500))
    assert tree == Branch(AFTER_A, Branch(BEFORE_A, 0, 1), 2)
    assert ancestry == [{2: 1.0}, {2: 1.0}, {3: 1.0}]


def test_a_question_that_no_longer_serves_is_pruned():
    tree, ancestry = regrown(cluster(BY_RIGHT, 20_000))
    assert tree.question == BEFORE_A
    assert {state for shares in ancestry for state in shares} == {2, 3}


def test_only_new_leaves_learn_weights_and_none_moves_a_gaussian():
    regrower = Regrower(TREE, [AFTER_A, BEFORE_A])
    regrower.regrown(OLD, NodeStatistics(cluster(BY_LEFT, 500), cluster([2, 0, 1, 1], 500)))
    old = Mixtures(np.arange(0, 7, 2), np.full(6, 0.5), np.arange(6)[:, None], np.ones((6, 1)))
    moments = np.outer([LEAF_TAU, 0, 0, LEAF_TAU, LEAF_TAU, 0], [9, 81, 1])
    new = reweighted(old, Stats(moments, None, None, 0), regrower.is_new)
    assert new.weights.tolist() == [0.75, 0.25, 0.25, 0.75, 0.5, 0.5]
    assert np.array_equal(new.means, old.means)


def test_changes_are_substitutions_drops_and_additions():
    found = phone_edits([("TH", "R", "IY"), ("L", "AE", "N", "D")], "T R IY AE N D AH".split())
    assert [(canonical, heard) for canonical, heard in found if heard != (canonical.phone,)] == [
        (Canonical("TH", False), ("T",)),
        (Canonical("L", False), ()),
        (Canonical("D", True), ("D", "AH")),
    ]


def test_common_variants_are_kept_and_spread_to_words_like_them():
    said = {"three T R IY": 30, "three TH R IY": 10, "three TH R EY": 1, "thin TH IH N": 1}
    uses = Counter(
        {Realization(one.split()[0], tuple(one.split()[1:])): n for one, n in said.items()}
    )
    lexicon = keeping_used(Lexicon(english=True), uses)

    def ways(word):
        ranked = sorted(lexicon.pronunciations(word), key=lambda way: way.cost)
        return [" ".join(way.phones) for way in ranked]

    assert ways("three") == ["T R IY", "TH R IY"]
    assert ways("thin") == ["TH IH N", "T IH N"]
    assert ways("thick") == ["TH IH K"]


def test_variants_are_learnt_from_audio(native, respelled, tmp_path):
    corpus = prepare(read_corpus(respelled), native.front_end, Workspace(tmp_path))
    lexicon = learn_variants(native, realign(native, corpus))
    usual = ["".join(min(lexicon.entries[word], key=lambda way: way.cost).phones) for word in WORDS]
    assert usual == ["sat", "sit", "tosa", "oat", "ti", "asi", "sta"]


def test_the_tree_changes_for_an_accent_but_silence_does_not(native, specialized):
    tree = load_model(specialized).tree
    assert tree.state_count != native.tree.state_count
    assert tree.roots[SILENCE] == native.tree.roots[SILENCE]
