from dataclasses import replace

import numpy as np
import pytest
import soundfile

from brogue import BrogueError
from brogue.adapt import adapt
from brogue.corpus import read_corpus
from brogue.lexicon import Lexicon
from brogue.model import load_model
from brogue.train.workspace import Workspace
from tests.fixtures.calls import RATE, digits
from tests.fixtures.tones import write_manifest

torch = pytest.importorskip("torch")

from brogue.adapt import neural  # noqa: E402
from brogue.train.neural.encoder import Encoder  # noqa: E402
from brogue.train.neural.export import restore  # noqa: E402
from brogue.train.neural.live import LiveNetwork  # noqa: E402
from brogue.train.neural.topology import neural_model  # noqa: E402

SAID = {"149": "one four nine", "27": "two seven", "941": "nine four one", "72": "seven two"}


@pytest.fixture
def utterances(tmp_path, monkeypatch):
    monkeypatch.setattr(neural, "BATCH_SECONDS", 2)
    for string in SAID:
        soundfile.write(tmp_path / f"{string}.wav", digits(string), RATE)
    rows = [{"audio_filepath": f"{n}.wav", "text": text, "speaker": n} for n, text in SAID.items()]
    return read_corpus(write_manifest(tmp_path / "clips.jsonl", rows))


def test_only_biases_and_gains_move_and_half_strength_is_half_way(utterances, tmp_path):
    torch.manual_seed(0)
    lexicon = Lexicon(english=True)
    outputs = len(lexicon.phones) + 1
    model = neural_model(Encoder(64, 3, outputs, 1), LiveNetwork(outputs), lexicon)
    candidates = [one for _, one in neural.fine_tuned(model, utterances, Workspace(tmp_path))]
    before, half, full = (restore(one.scorer).state_dict() for one in (model, *candidates))
    for name, weight in before.items():
        assert np.allclose(full[name], weight, atol=1e-6) == (weight.ndim > 1), name
        assert np.allclose(half[name], (weight + full[name]) / 2, atol=1e-6), name


def test_a_network_that_got_worse_is_not_returned(utterances, monkeypatch):
    def deaf(model, *_):
        yield (
            "deaf",
            replace(model, decoder_options=replace(model.decoder_options, acoustic_scale=1e-4)),
        )

    monkeypatch.setattr(neural, "fine_tuned", deaf)
    outcome = adapt("default", utterances)
    assert outcome.model is None
    assert outcome.after["deaf"].edits > outcome.before.edits


def test_gaussian_methods_are_refused(utterances):
    with pytest.raises(BrogueError, match="--model gmm"):
        adapt(load_model("default"), utterances, "map")
