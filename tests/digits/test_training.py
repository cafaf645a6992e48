import numpy as np
import pytest

from brogue import BrogueError, Recognizer, compile_grammar
from brogue.acoustic.hmm.context import SILENCE, contexts_of
from brogue.corpus import read_corpus
from brogue.train.digits import Settings, train_digits, units
from brogue.train.digits.background import with_background
from brogue.train.digits.likelihood import mixture_sizes
from brogue.train.digits.speech import fit_mixture
from brogue.train.estimate.alignment import best_path
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import Workspace
from brogue.util.ragged import Ragged
from tests.digits.voices import DIGITS, RATE, add_row, say, strings, write_corpus


def train(manifest, **options):
    workspace = Workspace(manifest.parent / "steps")
    return train_digits(read_corpus(manifest), workspace, settings=Settings(epochs=1), **options)


def hear(model, words, grammar="digits"):
    samples = say(words, np.random.default_rng(1)).samples
    return Recognizer(model, grammar, threshold=0).recognize(samples, sample_rate=RATE)


def test_new_strings_are_recognized(toy_model):
    unheard = [*strings(15, seed=9), ["zero", "zero", "two", "two", "two", "one", "five"]]
    assert [hear(toy_model, words).text.split() for words in unheard] == unheard


def test_a_known_length_counts_digits_and_not_words(toy_model):
    assert hear(toy_model, ["double", "five", "oh"], "digits?length=3").value == "550"


def test_word_times_are_right(toy_model):
    spoken = say(DIGITS, np.random.default_rng(3))
    result = Recognizer(toy_model, threshold=0).recognize(spoken.samples, sample_rate=RATE)
    times = [(word.start, word.end) for word in result.words]
    assert np.array(times) == pytest.approx(np.array(spoken.times), abs=0.07)


def test_the_model_has_the_papers_shape(toy_model):
    lengths = {unit: len(trees) for unit, trees in toy_model.tree.roots.items()}
    assert lengths.pop(SILENCE) == 1
    assert set(lengths.values()) == {3, 4}
    assert toy_model.scorer.dimension == 39
    assert toy_model.mixtures.sizes[0] == 32
    assert not (toy_model.mixtures.sizes % 4).any()
    assert toy_model.durations.stay.shape[1] > 1


def test_mixtures_grow_with_their_data_up_to_the_limit_of_their_part(toy_model):
    settings = Settings(body_gaussians=8, edge_gaussians=16, frames_per_gaussian=10)
    parts = units.state_parts(toy_model.tree)
    for frames, body, edge in [(5, 4, 4), (130, 8, 12), (9999, 8, 16)]:
        sizes = mixture_sizes(toy_model, np.full(len(parts), frames), settings)
        assert set(sizes[parts == "body"]) == {body}
        assert set(sizes[(parts == "head") | (parts == "tail")]) == {edge}


def test_a_seen_context_has_its_own_states_and_the_others_back_off(toy_model):
    model = units.with_contexts(toy_model, [("one.head", "two.tail")])

    def head_of_one(before):
        row = np.array([model.tree.unit_numbers[unit] for unit in (before, "one.head")])
        contexts = contexts_of(Ragged.from_rows([row]), np.ones(2, bool), len(model.tree.units))
        return model.tree.states(contexts)[1, :3].tolist()

    seen, unseen = head_of_one("two.tail"), head_of_one("double.tail")
    assert set(seen).isdisjoint(unseen)
    assert unseen == head_of_one("oh.tail") == units.backoff_states(model.tree)[seen].tolist()


def test_training_finds_the_common_contexts(toy_model):
    backoff = units.backoff_states(toy_model.tree)
    own = backoff != np.arange(len(backoff))
    assert set(units.state_parts(toy_model.tree)[own]) == {"head", "tail"}
    mixtures = toy_model.mixtures
    shifts = mixtures.select(np.flatnonzero(own)).means - mixtures.select(backoff[own]).means
    assert 0 < np.abs(shifts / np.sqrt(mixtures.select(backoff[own]).variances)).mean() < 0.2


def test_any_language_and_rate_trains(tmp_path):
    manifest = write_corpus(tmp_path / "train.jsonl", strings(20, ("नौ", "żółć")))
    model = train(manifest, sample_rate=16000)
    assert model.front_end.sample_rate == 16000
    assert hear(model, ["żółć", "नौ", "नौ"], "words").text == "żółć नौ नौ"


def test_a_transcript_that_does_not_fit_is_named_and_left_out(tmp_path, caplog):
    manifest = write_corpus(tmp_path / "train.jsonl", strings(15))
    add_row(manifest, "short", np.full(400, 0.1), DIGITS)
    add_row(manifest, "shorter-than-a-frame", np.full(20, 0.1), DIGITS)
    add_row(manifest, "wrong", say([DIGITS[0]] * 4, np.random.default_rng(0)).samples, DIGITS[1:])
    assert hear(train(manifest), DIGITS).value == "0125"
    named = [line.partition(": left out")[0] for line in caplog.messages if "not fit" in line]
    assert named == [f"{manifest}:{row}" for row in (16, 17, 18)]


def test_noise_nearly_as_loud_as_the_speech_still_trains(tmp_path):
    manifest = write_corpus(tmp_path / "train.jsonl", strings(20), noise=0.12)
    samples = say(DIGITS, np.random.default_rng(1), noise=0.12).samples
    recognizer = Recognizer(train(manifest), "digits?length=4", threshold=0)
    assert recognizer.recognize(samples, RATE).value == "0125"


def test_whole_shards_without_speech_do_no_harm(tmp_path):
    manifest = write_corpus(tmp_path / "train.jsonl", [[]] * 40 + strings(15))
    assert hear(train(manifest), DIGITS).value == "0125"


@pytest.mark.parametrize(
    ("transcripts", "message"),
    [
        ([[], []], "hold no words"),
        ([["one"]] * 3 + [["two"]], r"too little data for two \(first at .*:4\)"),
        ([[f"w{a}{b}" for a in "abcdefghijk" for b in "abcdefghij"]], "brogue train phones"),
        ([["one"]] * 3, "every recording of one is silent or too short"),
    ],
)
def test_a_corpus_that_cannot_train_says_why(tmp_path, transcripts, message):
    for number, words in enumerate(transcripts):
        add_row(tmp_path / "train.jsonl", number, np.zeros(RATE), words)
    with pytest.raises(BrogueError, match=message):
        train(tmp_path / "train.jsonl")


def test_an_impossible_sample_rate_is_refused(toy_manifest):
    with pytest.raises(BrogueError, match="cannot train at 50 Hz"):
        train(toy_manifest, sample_rate=50)


def test_a_background_exposes_other_words_and_changes_no_answer(toy_model, tmp_path):
    others = read_corpus(write_corpus(tmp_path / "other.jsonl", strings(20, ("नौ", "żółć"))))
    speech = fit_mixture(prepare(others, toy_model.front_end, Workspace(tmp_path)), 24)
    wary = with_background(toy_model, speech)

    def cost(model, word):
        graph = compile_grammar("digits", model).graph
        features = model.front_end(say([word], np.random.default_rng(0)).samples)
        return best_path(model, graph, features, [500]).cost

    added = {word: cost(wary, word) - cost(toy_model, word) for word in ("żółć", "five")}
    assert added["żółć"] > added["five"] + 10
    assert hear(wary, DIGITS).value == "0125"
    assert (
        Recognizer(wary).recognize(say([], np.random.default_rng(0)).samples, RATE).status
        == "noinput"
    )
