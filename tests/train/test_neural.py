"""A Whisper of toy size with random weights stands in for the real one."""

import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile

from brogue import BrogueError, Recognizer
from brogue.acoustic.features.logmel import BANDS
from brogue.acoustic.network import SPEECH_MARGIN, Network
from brogue.corpus import read_corpus
from brogue.lexicon import Lexicon
from brogue.model import load_model
from brogue.train.workspace import Workspace
from tests.fixtures.calls import RATE, digits
from tests.fixtures.commands import invoke, run

torch = pytest.importorskip("torch")

from safetensors.torch import save_file  # noqa: E402

from brogue.train.neural import fit, trainer  # noqa: E402
from brogue.train.neural.batch import STRIDE, Batch  # noqa: E402
from brogue.train.neural.encoder import Encoder  # noqa: E402
from brogue.train.neural.examples import Example, Source, padded  # noqa: E402
from brogue.train.neural.export import export, export_live, restore, restore_live, with_vectors  # noqa: E402
from brogue.train.neural.learners import EncoderLearner  # noqa: E402
from brogue.train.neural.live import CHUNK, DELAY, LiveNetwork  # noqa: E402
from brogue.train.neural.losses import PhoneLoss, divergence  # noqa: E402
from brogue.train.neural.pruning import prune  # noqa: E402
from brogue.train.neural.topology import BLANK_PENALTY  # noqa: E402

WIDTH, DEPTH, OUTPUTS = 64, 3, 10
COLUMNS = [OUTPUTS - 1, *range(OUTPUTS)]  # silence is the blank
FORMAT_1 = Path(__file__).parents[1] / "fixtures/models/format-1/neural.brogue"


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(trainer, "PRUNING_SECONDS", 10)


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
    return Encoder.from_whisper(whisper, OUTPUTS, 1).requires_grad_(False)


@pytest.fixture(scope="module")
def student():
    torch.manual_seed(0)
    return LiveNetwork(OUTPUTS).requires_grad_(False)


@pytest.fixture(scope="module")
def network(encoder, student):
    return replace(export(encoder, COLUMNS), live=export_live(student, COLUMNS))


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


def test_the_int8_encoder_agrees_with_torch(encoder, network):
    expected, _ = encoder(Batch.of([padded(features(700))]))
    assert np.abs(scores(network, features(700))[:, 1:] - expected.numpy()).mean() < 0.03


def test_the_int8_student_agrees_with_torch_and_keeps_time(student, network):
    logits, speech = (late[DELAY:] for late in student(Batch.of([padded(features(700))])))
    expected = logits.log_softmax(-1)[:, COLUMNS]
    expected[:, 0] += (-speech).sigmoid().log()
    live = scores(network.live, features(700), live=True)[: len(expected)]
    assert np.abs(live - expected.numpy())[30:].mean() < 0.03  # they start from different states


@either_way
def test_scores_do_not_depend_on_how_the_audio_is_cut(network, live):
    long = features(3300)  # several windows
    pieces = np.split(long, np.sort(np.random.default_rng(0).integers(len(long), size=60)))
    whole = scores(network, long, live=live)
    assert 0 <= len(whole) - len(padded(long)) // STRIDE < CHUNK // STRIDE
    # The live network rounds all the frames of a run to one scale. A session fixes its runs.
    error = np.abs(scores(network, *pieces, live=live) - whole).mean()
    assert error < 0.03 if live else error == 0


def test_the_live_network_looks_ahead_by_under_300_ms(network):
    heard = features(10 * CHUNK)
    changed = np.concatenate([heard[: 5 * CHUNK], features(5 * CHUNK, seed=1)])
    same = np.equal(*(scores(network.live, *np.split(x, 10), live=True) for x in (changed, heard)))
    assert same.all(axis=1).argmin() == 5 * CHUNK // STRIDE - DELAY
    assert network.live_block + DELAY * STRIDE < 30


def test_the_encoder_skips_what_the_student_is_sure_is_silence(network, monkeypatch):
    real_run = Network.run

    def run(one, frames):
        scores, state = real_run(one, frames)
        if one is network.live:
            scores[:, 0] = 0
            scores[DELAY + 40 : DELAY + 50, 0] = -20
        return scores, state

    monkeypatch.setattr(Network, "run", run)
    first, last = 40 - SPEECH_MARGIN, 50 + SPEECH_MARGIN
    speech = padded(features(400))[first * STRIDE : last * STRIDE + 3]
    whole = scores(network, features(400))
    assert np.array_equal(whole[first:last], network.run(speech)[0])
    assert not whole[:first, 0].any()
    assert not whole[last:, 0].any()


@pytest.mark.parametrize("lead", [0, 20])
def test_live_speech_counts_once_the_encoder_hears_a_phone(network, monkeypatch, lead):
    real_run = Network.run

    def run(one, *given):
        scores, state = real_run(one, *given)
        scores[:, 0] = scores[:, 1:].max(axis=1) - (10 if one is network.live else lead)
        return scores, state

    monkeypatch.setattr(Network, "run", run)
    live = scores(network, features(100), live=True)
    assert (live[:, 0] < live.max(axis=1)).tolist() == [bool(lead)] * len(live)


def test_a_pruned_encoder_loses_its_dead_units_and_comes_back_from_its_graph(whisper):
    encoder = Encoder.from_whisper(whisper, OUTPUTS, 1).requires_grad_(False)
    encoder.layers[1].expand.bias[100:] = -50
    batch = Batch.of([padded(features(400))])
    before, _ = encoder(batch)
    prune(encoder, batch)
    again = restore(export(encoder, COLUMNS))
    assert len(again.layers[1].expand.bias) == 128
    assert (again(batch).scores - before).abs().mean() < 0.03


def test_the_bundled_live_network_comes_back_from_its_graph():
    bundled = load_model("default").scorer.live
    blank, heard = bundled.state_count - 3, features(200)
    columns = [blank, *range(blank), blank, blank]
    again = export_live(restore_live(bundled), columns, BLANK_PENALTY)
    assert np.allclose(scores(again, heard, live=True), scores(bundled, heard, live=True), atol=0.2)


@either_way
def test_a_format_1_network_can_be_restored_and_written_again(live):
    old = load_model(FORMAT_1).scorer
    encoder = restore(old).requires_grad_(False)
    heard = features(5 * old.chunk - 8)
    again = with_vectors(old, encoder)
    assert np.array_equal(scores(again, heard, live=live), scores(old, heard, live=live))
    expected, _ = encoder(Batch.of([padded(heard)]))
    assert np.abs(scores(old, heard)[:, 1:-2] - expected[:, :-1].numpy()).mean() < 0.1


def test_training_lowers_the_loss(manifest, whisper, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 5)
    caplog.set_level("INFO", "brogue")
    sources = [Source(read_corpus(manifest), 1)]
    settings = trainer.Settings(whisper, fit.Schedule(20, output_rate=3e-3))
    trainer.train_neural(sources, Lexicon(english=True), Workspace(tmp_path), settings)
    first, *_, last = (record.args[2] for record in caplog.records if "loss" in record.msg)
    assert last < 0.7 * first


@pytest.mark.parametrize("stop", [3, 7])  # in the teacher's training, and after it
def test_a_stopped_run_ends_with_the_same_model(manifest, whisper, tmp_path, monkeypatch, stop):
    def train(folder):
        clips = read_corpus(manifest)
        unheard = [replace(clip, words=(), is_transcribed=False) for clip in clips]
        teacher = trainer.Teacher(whisper, fit.Schedule(4, batch_seconds=5), 2)
        settings = trainer.Settings(whisper, fit.Schedule(4, batch_seconds=5), teacher=teacher)
        sources, workspace = [Source(clips, 1), Source(unheard, 1)], Workspace(tmp_path / folder)
        return trainer.train_neural(sources, Lexicon(english=True), workspace, settings)

    def interrupted_step(*given):
        steps.append(None)
        if len(steps) == stop + 1:
            raise KeyboardInterrupt
        return step(*given)

    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)
    expected, step, steps = train("whole"), fit._step, []
    monkeypatch.setattr(fit, "_step", interrupted_step)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    resumed = train("stopped").scorer
    assert np.array_equal(resumed.onnx, expected.scorer.onnx)
    assert np.array_equal(resumed.live.onnx, expected.scorer.live.onnx)
    assert len(steps) == 8 + 2  # the one that was stopped, and the one since the checkpoint


def test_a_clip_scores_the_same_alone_as_among_others(encoder):
    clips = [padded(features(frames, seed=frames)) for frames in (90, 1, 237)]
    alone = torch.cat([encoder(Batch.of([clip])).scores for clip in clips])
    assert torch.allclose(encoder(Batch.of(clips)).scores, alone, atol=1e-4)


def test_the_phone_loss_is_that_of_each_transcribed_clip_alone():
    said = [("a", "b"), None, (), ("b",)]
    examples = [Example(padded(features(30 * n + 20)), words) for n, words in enumerate(said)]
    batch = Batch.of([example.features for example in examples])
    scores = torch.randn(len(batch.times), 4, generator=torch.manual_seed(0)).log_softmax(-1)
    clips = scores.split(batch.lengths.tolist())
    expected = sum(
        torch.nn.functional.ctc_loss(
            clips[n], torch.tensor(phones).long(), [len(clips[n])], [len(phones)], 3, "sum"
        )
        for n, phones in {0: [0, 1, 2], 2: [], 3: [2]}.items()
    )
    assert torch.isclose(PhoneLoss(examples, batch, {"a": [0, 1], "b": [2]})(scores), expected)


def test_a_teacher_is_imitated_on_clips_without_a_transcript(whisper):
    teacher, pupil = (Encoder.from_whisper(whisper, OUTPUTS, fine) for fine in (2, 0))
    examples = [Example(padded(features(200)), None)]
    batch, learner = Batch.of([examples[0].features]), EncoderLearner(pupil, 1e-3, 1e-2, teacher)
    before = divergence(pupil(batch).scores, teacher(batch).scores)
    for _ in range(30):
        learner.descend(learner.cost(batch, PhoneLoss(examples, batch, {}), None)[0], 1)
    assert divergence(pupil(batch).scores, teacher(batch).scores) < 0.1 * before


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
    # With its own lexicon, no English model goes to the workers in a file of over that size.
    (tmp_path / "lexicon.txt").write_text("four F AO R\nseven S EH V AH N\n")
    options += ["--lexicon", tmp_path / "lexicon.txt"]
    last = run("train", "neural", manifest, *options, preexec_fn=limit).stderr.splitlines()[-1]
    assert re.fullmatch("brogue: cannot write .*checkpoint: File too large.*", last)


def test_a_cluster_trains_the_same_network(manifest, whisper, tmp_path, dask_cluster):
    arguments = ["train", "neural", manifest, "--steps", 3, "--whisper", whisper, "--out"]
    invoke(*arguments, tmp_path / "here")
    invoke(*arguments, tmp_path / "there", "--scheduler", dask_cluster.address)
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()


def test_a_folder_without_whisper_is_named(tmp_path):
    with pytest.raises(BrogueError, match=tmp_path.name):
        Encoder.from_whisper(str(tmp_path), OUTPUTS, 0)
