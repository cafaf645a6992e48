"""A Whisper of toy size with random weights stands in for the real one."""

import json
import re
from functools import partial

import numpy as np
import pytest
import soundfile

from brogue import BrogueError, Recognizer
from brogue.acoustic.features.logmel import BANDS
from brogue.acoustic.network import CHUNK, STRIDE
from brogue.corpus import read_corpus
from brogue.lexicon import Lexicon
from brogue.train.workspace import Workspace
from tests.fixtures.calls import RATE, digits
from tests.fixtures.commands import invoke, run

torch = pytest.importorskip("torch")

from safetensors.torch import save_file  # noqa: E402

from brogue.train.neural import fit, trainer  # noqa: E402
from brogue.train.neural.encoder import Encoder  # noqa: E402
from brogue.train.neural.examples import Source, padded  # noqa: E402
from brogue.train.neural.export import export, restore  # noqa: E402

WIDTH, DEPTH, OUTPUTS = 64, 3, 10
either_way = pytest.mark.parametrize("live", [False, True])


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    shapes = {"conv1": (WIDTH, 80, 3), "conv2": (WIDTH, WIDTH, 3), "layer_norm": (WIDTH,)}
    for layer in range(DEPTH):
        parts = {f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in ("q", "k", "v", "out")}
        parts |= {"fc1": (4 * WIDTH, WIDTH), "fc2": (WIDTH, 4 * WIDTH)}
        parts |= {"self_attn_layer_norm": (WIDTH,), "final_layer_norm": (WIDTH,)}
        shapes |= {f"layers.{layer}.{name}": shape for name, shape in parts.items()}
    torch.manual_seed(0)
    weights = {}
    for name, shape in shapes.items():
        weights[f"model.encoder.{name}.weight"] = 0.1 * torch.randn(shape) + ("norm" in name)
        weights[f"model.encoder.{name}.bias"] = 0.1 * torch.randn(shape[0])
    folder = tmp_path_factory.mktemp("whisper")
    save_file(weights, folder / "model.safetensors")
    return str(folder)


@pytest.fixture(scope="module")
def encoder(whisper):
    return Encoder.from_whisper(whisper, OUTPUTS).requires_grad_(False)


@pytest.fixture(scope="module")
def network(encoder):
    return export(encoder, list(range(OUTPUTS)))


@pytest.fixture
def manifest(tmp_path):
    rows = []
    for number, (value, text) in enumerate([("47", "four seven"), ("74", "seven four")] * 2):
        soundfile.write(tmp_path / f"{number}.wav", digits(value), RATE)
        rows.append({"audio_filepath": f"{number}.wav", "text": text, "speaker": str(number)})
    path = tmp_path / "train.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def features(frames, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (frames, BANDS)).astype(np.float32)


def scores(network, *pieces, live=False):
    scoring = network.start_live() if live else network.start()
    blocks = [block for piece in pieces for block in scoring(piece, last=piece is pieces[-1])]
    return np.concatenate(blocks)


@either_way
def test_the_int8_graph_agrees_with_torch(encoder, network, live):
    (expected,) = encoder([torch.from_numpy(padded(features(700)))], [0], [live])
    assert np.abs(scores(network, features(700), live=live) - expected.numpy()).mean() < 0.03


@either_way
def test_scores_do_not_depend_on_how_the_audio_is_cut(network, live):
    long = features(3300)  # past the last position
    pieces = np.split(long, np.sort(np.random.default_rng(0).integers(len(long), size=60)))
    whole = scores(network, long, live=live)
    assert len(whole) == len(padded(long)) // STRIDE
    assert np.array_equal(scores(network, *pieces, live=live), whole)


def test_the_live_network_looks_ahead_by_under_400_ms(network):
    heard = features(10 * CHUNK)
    changed = np.concatenate([heard[: 5 * CHUNK], features(5 * CHUNK, seed=1)])
    same = (scores(network, changed, live=True) == scores(network, heard, live=True)).all(axis=1)
    assert same.argmin() == 5 * CHUNK // STRIDE
    assert CHUNK * 10 < 400


def test_a_stored_network_gives_its_encoder_back(network):
    again = export(restore(network), list(range(OUTPUTS)))
    assert np.allclose(scores(again, features(200)), scores(network, features(200)), atol=0.02)


def test_training_lowers_the_loss(manifest, whisper, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 5)
    caplog.set_level("INFO", "brogue")
    sources = [Source(read_corpus(manifest), 1)]
    trainer.train_neural(sources, Lexicon(english=True), Workspace(tmp_path), 20, whisper)
    first, *_, last = (record.args[2] for record in caplog.records if "loss" in record.msg)
    assert last < 0.7 * first


def test_a_stopped_run_ends_with_the_same_model(manifest, whisper, tmp_path, monkeypatch):
    def train(folder):
        sources = [Source(read_corpus(manifest), 1)]
        workspace = Workspace(tmp_path / folder)
        return trainer.train_neural(sources, Lexicon(english=True), workspace, 5, whisper)

    def forward_three_times(*arguments):
        steps.append(None)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return forward(*arguments)

    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)
    expected, forward, steps = train("whole"), fit._forward, []
    monkeypatch.setattr(fit, "_forward", forward_three_times)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    assert np.array_equal(train("stopped").scorer.onnx, expected.scorer.onnx)
    assert len(steps) == 4 + 3


def test_the_command_writes_a_model_that_takes_any_words(manifest, whisper, tmp_path):
    out = tmp_path / "mine.brogue"
    arguments = ["train", "neural", manifest, "--out", out, "--steps", 2, "--whisper", whisper]
    assert invoke(*arguments).exit_code == 0
    menu = Recognizer(out, ["sales", "billing"], threshold=0)
    assert menu.recognize(digits("47"), RATE).value in ("sales", "billing")
    assert not list(tmp_path.glob(".*"))


def test_a_checkpoint_that_does_not_fit_on_the_disk_gets_one_line(manifest, whisper, tmp_path):
    resource = pytest.importorskip("resource")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
    options = ["--steps", 1, "--whisper", whisper, "--out", tmp_path / "mine.brogue"]
    last = run("train", "neural", manifest, *options, preexec_fn=limit).stderr.splitlines()[-1]
    assert re.fullmatch("brogue: cannot write .*checkpoint: File too large.*", last)


def test_a_cluster_trains_the_same_network(manifest, whisper, tmp_path, dask_cluster):
    arguments = ["train", "neural", manifest, "--steps", 3, "--whisper", whisper, "--out"]
    invoke(*arguments, tmp_path / "here")
    invoke(*arguments, tmp_path / "there", "--scheduler", dask_cluster.address)
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()


def test_a_folder_without_whisper_is_named(tmp_path):
    with pytest.raises(BrogueError, match=tmp_path.name):
        Encoder.from_whisper(str(tmp_path), OUTPUTS)
