import pytest
import soundfile

from brogue import BrogueError
from brogue.adapt.pseudo_labels import pseudo_labelled
from brogue.corpus import read_corpus
from brogue.model import load_model
from tests.fixtures.calls import RATE, digits
from tests.fixtures.tones import write_manifest

CARD, NO_CARD = "4539148803436467", "4539148803436567"


@pytest.fixture
def labels(tmp_path):
    def of(rows, grammar=None):
        for said in rows:
            soundfile.write(tmp_path / f"{said}.wav", digits(said), RATE)
        rows = [{"audio_filepath": f"{said}.wav", **row} for said, row in rows.items()]
        calls = read_corpus(write_manifest(tmp_path / "calls.jsonl", rows), needs="audio")
        kept = pseudo_labelled(load_model("default"), calls, grammar)
        return {call.audio.stem: " ".join(call.words) for call in kept}

    return of


def test_a_call_is_kept_if_it_gives_the_confirmed_value(labels):
    rows = {"47": {"value": "47"}, "149": {"value": "862"}, "27": {"text": "two uh seven"}}
    assert labels(rows) == {"47": "four seven", "27": "two uh seven"}


def test_a_card_is_kept_if_it_passes_its_check_digit(labels):
    kept = labels({CARD: {}, NO_CARD: {}}, "card")
    assert list(kept) == [CARD]
    assert kept[CARD].startswith("four five three nine one")


def test_calls_that_nothing_vouches_for_are_named(labels):
    with pytest.raises(BrogueError, match=r"calls\.jsonl:2"):
        labels({"47": {"value": "47"}, "149": {}})
