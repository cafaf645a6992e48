import json
import re
import shutil
import subprocess

import pytest
import soundfile

from brogue import BrogueError
from tests.fixtures.calls import RATE, digits, quiet
from tests.fixtures.commands import invoke
from tests.fixtures.tones import write_manifest

# What each clip holds, and a transcript that is wrong by a known amount.
CLIPS = [
    ("415", "four one five", "irish"),
    ("93", "Nine, three.", "irish"),
    ("70", "seven oh", "irish"),  # the right value, but "zero" is another word
    ("415", "four two five", "<b>scots"),  # a substitution
    ("93", "nine three six", "<b>scots"),  # a deletion
    ("415", "41", "<b>scots"),  # an insertion
]
MENU = "#ABNF 1.0;\nroot $menu;\n$menu = four one five {sales} | nine three {support};\n"
UNIGRAM = "\\data\\\nngram 1=5\n\n\\1-grams:\n-99 <s>\n{}\n\\end\\\n".format(
    "".join(f"-0.60206 {word}\n" for word in ("</s>", "four", "one", "five"))
)


@pytest.fixture
def corpus(tmp_path):
    def write(*clips):
        rows = []
        for number, (audio, text, accent) in enumerate(clips):
            samples = digits(audio) if isinstance(audio, str) else audio
            soundfile.write(tmp_path / f"{number}.wav", samples, RATE)
            labels = {"accent": accent, "speaker": f"caller {number % 2}"}
            rows.append({"audio_filepath": f"{number}.wav", "text": text, **labels})
        return write_manifest(tmp_path / "test.jsonl", rows)

    return write


def figures(*arguments):
    return json.loads(invoke("evaluate", *arguments, "--json").stdout)


def test_errors_are_counted_overall_and_by_accent(corpus):
    found = figures(corpus(*CLIPS))
    assert (found["strings"], found["words"]) == (6, 15)
    assert (found["substitutions"], found["deletions"], found["insertions"]) == (2, 1, 1)
    assert found["string_error"] == found["wrong_when_accepted"] == 50
    assert found["string_error_interval"] == pytest.approx([18.76, 81.24], abs=0.01)
    assert (found["word_error"], found["digit_error"]) == pytest.approx((400 / 15, 20))
    assert found["word_error_interval"][0] < 400 / 15 < found["word_error_interval"][1]
    by_accent = {name: part["string_error"] for name, part in found["accents"].items()}
    assert by_accent == {"irish": 0, "<b>scots": 100}


def test_the_table_and_the_report_show_the_figures(corpus, tmp_path):
    table = invoke("evaluate", corpus(*CLIPS), "--report", tmp_path / "out/report.html").stdout
    assert re.search(r"all +6 +50.0 \(18.8–81.2\) +26.7 .* 2/1/1 +20.0", table)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "four <mark>two</mark> five" in page and "four <mark>one</mark> five" in page
    assert "4<mark>2</mark>5" in page and "nine three <mark>six</mark>" in page
    assert "test.jsonl</dd>" in page and "<dt>model</dt><dd>default</dd>" in page
    assert "data:image/svg+xml" in page
    assert "&lt;b&gt;scots" in page


def test_an_accent_named_all_is_not_the_total(corpus):
    table = invoke("evaluate", corpus(CLIPS[0], CLIPS[1], ("415", "four two five", "all"))).stdout
    assert re.search(r' all +3 +33.3 .*\n +"all" +1 +100.0 ', table)
    assert "0.0–0.0" not in table


def test_rows_may_have_their_own_grammar_and_value(corpus, tmp_path, caplog):
    corpus(*CLIPS[:2])
    (tmp_path / "menu.abnf").write_text(MENU)
    rows = [
        {"audio_filepath": "0.wav", "grammar": "menu.abnf", "value": "sales"},
        {"audio_filepath": "1.wav", "grammar": "menu.abnf", "value": "sales"},
        {"audio_filepath": "1.wav", "grammar": "menu.abnf", "text": "nine three"},
        {"audio_filepath": "0.wav", "text": "wrong words", "value": "415"},
        {"audio_filepath": "0.wav", "grammar": "no-such-builtin", "value": "415"},
    ]
    manifest = write_manifest(tmp_path / "own.jsonl", rows)
    outcome = invoke("evaluate", manifest, "--grammar", "digits?length=3", "--json")
    found = json.loads(outcome.stdout)
    assert (found["strings"], found["string_error"], found["words"]) == (4, 25, 4)
    assert [part["strings"] for part in found["grammars"].values()] == [3]
    assert "own.jsonl:5: " in outcome.stderr and outcome.exit_code == 1
    assert "--grammar is not used for the 4 rows" in caplog.text


def test_slots_must_all_be_right(corpus, tmp_path):
    corpus(CLIPS[1])
    (tmp_path / "pair.abnf").write_text(
        "#ABNF 1.0;\nroot $pair;\ntag-format <semantics/1.0>;\n"
        "$pair = nine {out.first = 9;} (three {out.second = 3;} | six {out.second = 6;});\n"
    )
    wanted = [
        {"slots": {"second": 3, "first": 9}},
        {"value": '{"second": 3, "first": 9}'},
        {"slots": {"first": 9, "second": 6}},
        {"slots": {"first": 9}},
    ]
    rows = [{"audio_filepath": "0.wav", **row} for row in wanted]
    manifest, report = write_manifest(tmp_path / "slots.jsonl", rows), tmp_path / "r.html"
    found = figures(manifest, "--grammar", tmp_path / "pair.abnf", "--report", report)
    assert (found["string_error"], found["word_error"]) == (50, None)
    assert "first=9 <mark>second=6</mark>" in report.read_text(encoding="utf-8")


def test_several_grammars_are_heard_at_once(corpus, tmp_path):
    (tmp_path / "menu.abnf").write_text(MENU)
    grammars = ["--grammar", "digits?length=3", "--grammar", tmp_path / "menu.abnf"]
    found = figures(corpus(*CLIPS[:2]), *grammars)
    assert (found["string_error"], found["refused"], found["outside_grammar"]) == (0, 0, 0)


def test_the_sweep_agrees_with_a_run_at_each_threshold(corpus):
    manifest = corpus(*CLIPS[:4], (quiet(1), "", None))
    strict, usual = (figures(manifest, "--threshold", one) for one in (1, 0.5))
    assert strict["refusals"] == {"unsure": 4, "no_speech": 1}
    assert strict["refusals_of_answers"] == {"unsure": 4}
    assert (strict["false_rejects"], usual["false_rejects"]) == (100, 0)
    (point,) = [point for point in strict["thresholds"] if point["threshold"] == 0.5]
    assert point in usual["thresholds"]
    assert (point["right"], point["wrong"], point["refused"]) == (60, 20, 20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-error", 5, "--threshold", 0], "--max-error"),
        (["--max-error", "nan"], "--max-error"),
        (["--known-length", "--grammar", "digits", "--grammar", "phone"], "--known-length"),
        (
            ["--enroll", "--model", "gmm", "--grammar", "digits", "--grammar", "phone"],
            "one grammar",
        ),
        (["--enroll"], "Gaussian"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_by_name(corpus, options, message):
    with pytest.raises(BrogueError, match=message):
        figures(corpus(CLIPS[0]), *options)


def test_a_number_in_other_words_is_judged_by_its_digits(corpus):
    found = figures(corpus(("93", "ninety three", None)))
    assert (found["string_error"], found["digit_error"], found["outside_grammar"]) == (0, 0, 0)
    assert figures(corpus(("415", "four one no four five", None)))["outside_grammar"] == 1


def test_refusing_is_right_only_outside_the_grammar(corpus):
    manifest = corpus(
        ("9", "nine", None),
        (quiet(1), "", None),
        ("415", "hello", None),
        (quiet(1), "four one five", None),
    )
    found = figures(manifest, "--grammar", "digits?length=3")
    assert (found["string_error"], found["refused"], found["outside_grammar"]) == (50, 75, 3)
    assert found["false_accepts"] == pytest.approx(100 / 3)


@pytest.mark.parametrize("grammar", ["digits", "phone", "builtin:grammar/alphanumeric?maxlength=2"])
def test_a_known_length_is_the_length_of_the_value(corpus, tmp_path, grammar):
    manifest = corpus(("4155", "four one double five", None), ("4159", "four one five", None))
    options = ["--grammar", grammar, "--known-length", "--threshold", 0, "--trn", tmp_path]
    found = figures(manifest, *options)
    first, second = (tmp_path / "hyp.trn").read_text().splitlines()
    assert first.startswith("four one five five")
    assert len(second.split()[:-1]) == 3
    assert found["outside_grammar"] == 0


def test_a_known_length_needs_a_grammar_that_has_one(corpus):
    with pytest.raises(BrogueError, match="boolean cannot be told a length: use digits"):
        figures(corpus(CLIPS[0]), "--grammar", "boolean", "--known-length")


def test_an_ngram_gets_its_perplexity_and_unknown_words(corpus, tmp_path):
    (tmp_path / "lm.arpa").write_text(UNIGRAM)
    manifest = corpus(CLIPS[0], ("41", "four won", None))
    found = figures(manifest, "--lm", tmp_path / "lm.arpa")
    assert (found["perplexity"], found["unknown_words"]) == pytest.approx((4, 20), rel=1e-4)
    assert (found["string_error"], found["word_error"]) == (50, 20)


def test_bad_rows_are_reported_and_the_rest_are_scored(corpus, tmp_path):
    manifest = corpus(*CLIPS[:3])
    (tmp_path / "0.wav").unlink()
    soundfile.write(tmp_path / "1.wav", [0.0, float("nan")] * RATE, RATE, "FLOAT")
    outcome = invoke("evaluate", manifest, "--json")
    missing, damaged = outcome.stderr.splitlines()
    assert "test.jsonl:1: there is no audio file" in missing
    assert re.search("test.jsonl:2: .* NaN", damaged)
    assert (json.loads(outcome.stdout)["strings"], outcome.exit_code) == (1, 1)


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs Debian's sctk")
def test_sclite_finds_the_same_errors_and_speakers(corpus, tmp_path):
    found = figures(corpus(*CLIPS), "--trn", tmp_path)
    command = "sctk sclite -r ref.trn trn -h hyp.trn trn -i rm -o rsum stdout".split()
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    counts = list(map(int, re.findall(r"\d+", re.search(r"\| Sum .*", report.stdout)[0])))
    assert counts[3:6] == [found["substitutions"], found["deletions"], found["insertions"]]
    assert "caller1" in report.stdout
    assert not report.stderr


def test_a_cluster_gives_the_same_figures(corpus, dask_cluster, monkeypatch):
    monkeypatch.setattr("brogue.evaluation.trials.BATCH_SECONDS", 2)
    arguments = [corpus(*CLIPS), "--model", "gmm", "--known-length", "--threshold", 0]
    here, there = figures(*arguments), figures(*arguments, "--scheduler", dask_cluster.address)
    for found in (here, there, *here["accents"].values(), *there["accents"].values()):
        del found["times_real_time"]
    assert here == there
