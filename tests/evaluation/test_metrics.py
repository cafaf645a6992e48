import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue.evaluation.metrics import (
    Errors,
    capped_error,
    count_errors,
    paired_p_value,
    token_error_interval,
    wilson_interval,
    write_trn,
)


def rows(*edits, tokens=10):
    return [Errors(1, int(count > 0), tokens, count) for count in edits]


def plain_distance(a, b):
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (x != y)))
        above = row
    return above[-1]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("415", "415", Errors(1, 0, 3, 0, 0, 0)),
        ("kitten", "sitting", Errors(1, 1, 6, 2, 0, 1)),
        ("12", "23", Errors(1, 1, 2, 0, 1, 1)),
        (("oh", "two"), [], Errors(1, 1, 2, 0, 2, 0)),
        ([], ["oh"], Errors(1, 1, 0, 0, 0, 1)),
    ],
)
def test_known_alignments(reference, hypothesis, expected):
    assert count_errors(reference, hypothesis) == expected


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from(["oh", "one", "o"]), max_size=9)] * 2)
def test_edits_agree_with_the_textbook(reference, hypothesis):
    errors = count_errors(reference, hypothesis)
    assert errors.edits == plain_distance(reference, hypothesis)
    assert len(reference) - errors.deletions + errors.insertions == len(hypothesis)
    assert min(errors.substitutions, errors.deletions, errors.insertions) >= 0


def test_errors_add_up_to_rates():
    total = sum(rows(0, 0, 0, 30), Errors())
    assert (total.string_error, total.token_error, capped_error(rows(0, 0, 0, 30))) == (25, 75, 25)
    assert Errors().string_error == Errors().token_error == capped_error([]) == 0


def test_wilson_interval_matches_known_values():
    assert wilson_interval(81, 263) == pytest.approx((25.53, 36.62), abs=0.01)
    assert wilson_interval(0, 20) == pytest.approx((0, 16.11), abs=0.01)
    assert wilson_interval(0, 0) == (0, 100)


def test_the_bootstrap_matches_the_normal_approximation():
    many = rows(0, 1, tokens=1) * 50_000
    assert token_error_interval(many) == pytest.approx((49.69, 50.31), abs=0.03)
    assert token_error_interval(rows(0, 1, 5)) == token_error_interval(rows(5, 1, 0))


def test_strings_that_all_fare_alike_still_leave_doubt():
    assert token_error_interval(rows(0, 0)) == pytest.approx((0, 16.11), abs=0.01)
    assert token_error_interval(rows(2, 2)) == pytest.approx((8.07, 41.60), abs=0.01)


def test_the_permutation_test_matches_exact_counts():
    assert paired_p_value(rows(1, 2, 3), rows(1, 2, 3)) == paired_p_value([], []) == 1
    assert paired_p_value(rows(1, 2, 3), rows(0, 0, 0)) == pytest.approx(2 / 8, abs=0.01)
    nine_to_one = rows(*[1] * 9, 0), rows(*[0] * 9, 1)
    assert paired_p_value(*nine_to_one) == pytest.approx(22 / 1024, abs=0.003)
    assert paired_p_value(*nine_to_one) == paired_p_value(*nine_to_one[::-1])


def test_trn_takes_words_or_text(tmp_path):
    write_trn(tmp_path / "a.trn", ["a", "b", "c"], [("oh", "two"), "oh two", ()])
    assert (tmp_path / "a.trn").read_text() == "oh two (a)\noh two (b)\n (c)\n"


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs the sctk package")
def test_counts_agree_with_sclite(tmp_path):
    draw = random.Random(0)
    words = "zero one two three four five six seven eight nine".split()
    references = [draw.choices(words, k=draw.randint(1, 10)) for _ in range(200)]
    heard = [[[word]] * 12 + [[], [word, "oh"], ["two"]] for word in words]
    hypotheses = [
        [new for word in reference for new in draw.choice(heard[words.index(word)])]
        for reference in references
    ]
    ids = [f"audio/call-{number}" for number in range(200)]
    write_trn(tmp_path / "ref.trn", ids, references)
    write_trn(tmp_path / "hyp.trn", ids, hypotheses)
    command = "sctk sclite -r ref.trn trn -h hyp.trn trn -i wsj -o rsum stdout".split()
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    total = next(line for line in report.stdout.splitlines() if "| Sum " in line)
    strings, tokens, _, *kinds, _, wrong = map(int, re.findall(r"\d+", total))
    ours = sum(map(count_errors, references, hypotheses, strict=True), Errors())
    assert ours == Errors(strings, wrong, tokens, *kinds)
