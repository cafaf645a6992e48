from pathlib import Path

import pytest

from brogue.corpus import Utterance, hold_out, shards


def corpus(speakers, seconds=1.0):
    return [Utterance(f"u{n}", Path(), (), seconds, str(who)) for n, who in enumerate(speakers)]


def test_whole_speakers_are_held_out_whatever_the_order():
    utterances = corpus(n % 20 for n in range(100))
    kept, held = hold_out(utterances, 0.2)
    assert (len(kept), len(held)) == (80, 20)
    assert not {u.speaker for u in kept} & {u.speaker for u in held}
    assert hold_out(utterances[::-1], 0.2) == (kept[::-1], held[::-1])


@pytest.mark.parametrize(
    ("speakers", "share", "held"),
    [
        ("a" * 10, 0.3, 3),
        ("a" * 20 + "b", 0.2, 1),
        ("b" * 20 + "a", 0.2, 1),
        ("ab", 0.01, 1),
        ("ab", 0.99, 1),
        ("ab", 0, 0),
        ("a", 0.5, 0),
        ("", 0.5, 0),
    ],
)
def test_small_and_lopsided_corpora(speakers, share, held):
    sizes = [len(side) for side in hold_out(corpus(speakers), share)]
    assert sizes == [len(speakers) - held, held]


@pytest.mark.parametrize(("seconds", "sizes"), [(6, [3, 3, 1]), (1, [1] * 7), (99, [7])])
def test_shards_keep_the_order(seconds, sizes):
    utterances = corpus("abcdefg", 2.0)
    runs = shards(utterances, seconds)
    assert [len(run) for run in runs] == sizes
    assert [utterance for run in runs for utterance in run] == utterances
