"""Speaker-adaptive training, and enrolling a speaker with what it leaves."""

from dataclasses import replace

import numpy as np
import pytest

from brogue import BrogueError, compile_grammar
from brogue.acoustic.features.transformed import affine
from brogue.acoustic.mixtures import Mixtures
from brogue.adapt.fmllr import for_speaker
from brogue.adapt.methods import Adapter
from brogue.corpus import read_corpus
from brogue.model import load_model
from brogue.train.estimate.fmllr import Fmllr
from brogue.train.estimate.shard import prepare
from brogue.train.phones import train_phones
from brogue.train.phones.front_end import store_statics
from brogue.train.phones.sat import train_sat
from brogue.train.phones.stage import Stage
from brogue.train.workspace import Workspace
from brogue.util.ragged import Ragged
from tests.fixtures.tones import LEXICON, WORDS, speak, write_clip, write_manifest


@pytest.fixture(scope="module")
def utterances(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("speakers"), np.random.default_rng(0)
    rows = [
        write_clip(folder / f"{pitch}-{clip}.wav", rng.choice(WORDS, 5), rng, pitch)[0]
        | {"speaker": str(pitch)}
        for pitch in (0.93, 1.0, 1.07)
        for clip in range(14)
    ]
    return read_corpus(write_manifest(folder / "clips.jsonl", rows))


@pytest.fixture(scope="module")
def model(utterances, tmp_path_factory):
    return train_phones(utterances, Workspace(tmp_path_factory.mktemp("sat")), lexicon=LEXICON)


def clips(seed, **voice):
    rng = np.random.default_rng(seed)
    return [speak(rng.choice(WORDS, 5), rng, **voice)[0] for _ in range(10)]


def enrolled(model, **voice):
    return for_speaker(model, compile_grammar("words", model).graph, clips(1, **voice))


def test_it_learns_the_sounds_and_not_the_speakers(tone_model, tone_corpus, tmp_path):
    """Two speakers say the same clips, each with a fixed offset of their own."""
    native, clips = load_model(tone_model), read_corpus(tone_corpus)[:30]
    shards = store_statics(clips, native.front_end, Workspace(tmp_path))
    plain = Stage(native, shards).realigned()

    def shifted(shard, offset):
        own, statics = shard.workspace.inside(offset), shard.features
        own.rows("features", lambda: Ragged(statics.values + np.float32(offset), statics.offsets))
        return replace(shard, workspace=own)

    both = [shifted(shard, offset) for offset in (-1.0, 1.0) for shard in plain.shards]
    stage = replace(plain, shards=both).reestimated(4)
    speakers = ["low"] * len(clips) + ["high"] * len(clips)
    one = stage.corpus[: len(shards)]
    features = np.concatenate([shard.features.values for shard in one])
    states = native.speech_only(np.concatenate([shard.aligned.states for shard in one]))

    def fit_after_fmllr(mixtures):
        fmllr, transform = Fmllr(mixtures), Fmllr.identity(mixtures)
        for _ in range(3):
            transform = fmllr.improved(transform, features, states)
        scores = mixtures.score(affine(transform, features))[np.arange(len(states)), states]
        return scores[states >= 0].mean() + np.linalg.slogdet(transform[:, :-1])[1]

    plainly_trained = stage.reestimated(4).model.mixtures
    # A plain model spends half of each mixture on each speaker, which costs at most log 2.
    assert fit_after_fmllr(train_sat(stage, speakers)) > fit_after_fmllr(plainly_trained) + 0.2


def test_enrolling_switches_to_the_speaker_adaptive_gaussians(model):
    fitted = enrolled(model)
    assert fitted.mixtures is model.speaker_adaptive and fitted.speaker_adaptive is None


@pytest.mark.parametrize("slowness", [1.0, 1.5])
def test_enrolling_weighs_frames_by_the_speakers_tempo(model, slowness):
    fitted = enrolled(model, slowness=slowness)
    scales = [one.decoder_options.acoustic_scale for one in (model, fitted)]
    assert scales[0] / scales[1] == pytest.approx(slowness, abs=0.15)
    lengths = [np.exp(one.durations.leave[3:]).mean() for one in (model, fitted)]
    assert lengths[1] / lengths[0] == pytest.approx(slowness, abs=0.15)


def test_without_speaker_labels_there_is_one_set_of_gaussians(tone_model):
    assert load_model(tone_model).speaker_adaptive is None


def test_adapting_drops_the_gaussians_that_it_did_not_adapt(model, utterances, tmp_path):
    corpus = prepare(utterances[:4], model.front_end, Workspace(tmp_path))
    assert model.speaker_adaptive is not None
    assert Adapter(model, corpus, 1).mllr().speaker_adaptive is None


def test_a_file_whose_two_sets_of_gaussians_disagree_is_refused(model, tmp_path):
    replace(model, speaker_adaptive=Mixtures.flat(2, 40)).save(tmp_path / "model")
    with pytest.raises(BrogueError, match="damaged"):
        load_model(tmp_path / "model")
