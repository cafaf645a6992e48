import gzip
import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue.errors import BrogueError
from brogue.language.kneser_ney import estimate_ngram
from brogue.language.ngram import read_arpa
from brogue.lexicon import Lexicon, Pronunciation
from tests.fixtures.recordings import damaged

ARPA = """\\data\\
ngram 1=5
ngram 2=4
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1.0\t</s>
-0.6\tred\t-0.3
-0.7\tfish\t-0.2
-0.9\tblue\t-0.25

\\2-grams:
-0.2\t<s> red\t-0.1
-0.3\tred fish\t-0.15
-0.4\tfish </s>
-0.5\tfish blue

\\3-grams:
-0.05\t<s> red fish

\\end\\
"""
# Worked by hand from the file above.
LOG_CHANCES = {
    "red fish": -0.2 - 0.05 + (-0.15 - 0.4),
    "blue": (-0.5 - 0.9) + (-0.25 - 1.0),
    "red red": -0.2 + (-0.1 - 0.3 - 0.6) + (-0.3 - 1.0),
    "fish blue fish": (-0.5 - 0.7) - 0.5 + (-0.25 - 0.7) - 0.4,
}


def lexicon_of(words):
    return Lexicon({word: (Pronunciation(("p",)),) for word in words})


def log_chance(ngram, words):
    return -(len(words) + 1) * math.log10(ngram.perplexity([words])[0])


def walked(automaton, words):
    """The log10 chance of a sentence, backing off only where a word has no arc."""
    state, cost = automaton.starts[0], 0.0
    for word in map(automaton.vocabulary.index, words):
        while not len(
            arc := np.flatnonzero((automaton.source == state) & (automaton.word == word))
        ):
            state, cost = automaton.backoff[state], cost + automaton.backoff_cost[state]
        state, cost = automaton.target[arc[0]], cost + automaton.cost[arc[0]]
    while np.isinf(automaton.final_cost[state]):
        state, cost = automaton.backoff[state], cost + automaton.backoff_cost[state]
    return -(cost + automaton.final_cost[state]) / math.log(10)


def random_text(sentences=300):
    rng = np.random.default_rng(0)
    chances = 1 / np.arange(1, 27) / sum(1 / np.arange(1, 27))
    letters = list("abcdefghijklmnopqrstuvwxyz")
    return [rng.choice(letters, rng.integers(1, 7), p=chances).tolist() for _ in range(sentences)]


@pytest.fixture
def arpa(tmp_path):
    def read(text, name="lm.arpa"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_arpa(tmp_path / name)

    return read


@pytest.mark.parametrize(("sentence", "expected"), LOG_CHANCES.items())
def test_sentences_get_the_chances_worked_by_hand(arpa, sentence, expected):
    ngram = arpa(ARPA)
    automaton = ngram.automaton(lexicon_of(["red", "fish", "blue"]))
    assert log_chance(ngram, sentence.split()) == pytest.approx(expected)
    assert walked(automaton, sentence.split()) == pytest.approx(expected)


def test_unknown_words_are_counted_and_left_out_of_the_perplexity(arpa):
    perplexity, unknown = arpa(ARPA).perplexity([["red", "herring", "fish", "blue"]])
    assert unknown == 25
    assert perplexity == pytest.approx(10 ** ((0.2 + 0.7 + 0.5 + 1.25) / 4))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ARPA.replace("\n", "\r\n"),
        "Made by hand\n\n" + ARPA.replace("\t", "  ").replace("\n", " \n\n"),
        ARPA.upper().rstrip(),
        ARPA.replace("-99", "-inf"),
    ],
    ids=["windows", "title and spaces", "upper case", "infinity"],
)
def test_files_as_people_have_them(arpa, text):
    for ngram in arpa(text), arpa(gzip.compress(text.encode()), "my lé.arpa.gz"):
        assert log_chance(ngram, ["red", "fish"]) == pytest.approx(LOG_CHANCES["red fish"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("red fish\n", "not an ARPA"),
        (ARPA[:120], "cut short"),
        (ARPA.replace("2=4", "2=5"), "announces 5 2-grams and lists 4"),
        (ARPA.replace("fish blue", "fish cake"), "line 17: 'cake' is not among"),
        (ARPA.replace("-0.6", "-0,6"), "line 9: .* is not a 1-gram"),
        (ARPA.replace("-0.05", "nan"), "line 20: .* is not a 3-gram"),
        (ARPA.replace("\\2-grams", "\\4-grams"), "out of order"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_explained(arpa, text, message):
    with pytest.raises(BrogueError, match=message):
        arpa(text)


@settings(max_examples=300)
@given(st.binary() | damaged(ARPA.encode()))
def test_any_bytes_give_an_automaton_or_an_error(arpa, data):
    try:
        automaton = arpa(data).automaton(lexicon_of(["red", "fish"]))
    except BrogueError:
        return
    assert 0 <= automaton.target.min() <= automaton.target.max() < automaton.state_count
    assert np.isfinite(automaton.cost).all()


def test_words_without_a_pronunciation_are_named(arpa, caplog):
    automaton = arpa(ARPA).automaton(lexicon_of(["red", "fish"]))
    assert "1 of the n-gram's words" in caplog.text and "blue" in caplog.text
    assert walked(automaton, ["red", "fish"]) == pytest.approx(LOG_CHANCES["red fish"])
    with pytest.raises(BrogueError, match="none of the n-gram's words"):
        arpa(ARPA).automaton(lexicon_of(["rouge"]))


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_any_order_survives_a_file_and_matches_its_automaton(tmp_path, order):
    text = random_text()
    ngram = estimate_ngram(text[:250], order)
    ngram.write(tmp_path / "lm.arpa.gz")
    again = read_arpa(tmp_path / "lm.arpa.gz")
    automaton = again.automaton(lexicon_of(again.vocabulary))
    assert again.order == order
    for words in text[230:270]:
        assert walked(automaton, words) == pytest.approx(log_chance(ngram, words), abs=1e-4)


@pytest.mark.parametrize("sentences", [1, 300])
def test_the_chances_after_any_history_add_up_to_one(sentences):
    ngram = estimate_ngram(random_text(sentences), 3)
    words = ngram.vocabulary[2:]
    automaton = ngram.automaton(lexicon_of(words))
    for state in range(0, automaton.state_count, 5):
        chances, weight = {}, 1.0
        while state >= 0:
            for arc in np.flatnonzero(automaton.source == state):
                chances.setdefault(automaton.word[arc], weight * np.exp(-automaton.cost[arc]))
            if np.isfinite(automaton.final_cost[state]):
                chances.setdefault("end", weight * np.exp(-automaton.final_cost[state]))
            state, weight = (
                automaton.backoff[state],
                weight * np.exp(-automaton.backoff_cost[state]),
            )
        assert sum(chances.values()) == pytest.approx(1, abs=1e-4)


def test_a_bigram_follows_chen_and_goodmans_formula():
    text = random_text()
    pairs = Counter(
        pair for row in text for pair in zip(["<s>", *row], [*row, "</s>"], strict=True)
    )
    ngram = estimate_ngram(text, 2)
    unigram = dict(zip(ngram.vocabulary, np.exp(-ngram.cost[1:]), strict=False))
    n = Counter(pairs.values())
    discount = [0, *(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3))]

    def chance(before, word):
        seen = [count for (first, _), count in pairs.items() if first == before]
        spare = sum(discount[min(count, 3)] for count in seen)
        own = pairs[before, word] - discount[min(pairs[before, word], 3)]
        return (own + spare * unigram[word]) / sum(seen)

    for one, other in product("abz", repeat=2):
        expected = chance("<s>", one) * chance(one, other) * chance(other, "</s>")
        assert log_chance(ngram, [one, other]) == pytest.approx(math.log10(expected), abs=1e-4)


def test_a_common_word_with_one_context_is_unlikely_elsewhere():
    text = [["san", "francisco"]] * 20 + [[word, "glasses"] for word in ("my", "his", "her")]
    ngram = estimate_ngram([*text, ["reading"]], 2)
    assert log_chance(ngram, ["reading", "glasses"]) > log_chance(ngram, ["reading", "francisco"])


def test_the_cmu_toolkits_preamble_and_noise_tags_are_passed_over(tmp_path):
    preamble = "Beginning of data mark: \\data\\\nngram 1=nr\n\n\\1-grams:\np_1 wd_1\n\n"
    data = "\\data\\\nngram 1=3\n\n\\1-grams:\n-1 </s>\n-1 [noise]\n-1 one\n\n\\end\\\n"
    (path := tmp_path / "cmu.arpa").write_text(preamble + "end of data mark: \\end\\\n\n" + data)
    assert read_arpa(path).automaton(Lexicon(english=True)).vocabulary == ("one",)
