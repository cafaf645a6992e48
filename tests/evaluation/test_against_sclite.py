"""Word error and trn files, against NIST's scorer."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from brogue.evaluation.metrics import Errors, count_errors, write_trn

pytestmark = pytest.mark.skipif(not shutil.which("sctk"), reason="needs Debian's sctk")


def test_sclite_reads_our_files_and_counts_the_same_errors(tmp_path):
    rng = np.random.default_rng(0)
    vocabulary = [f"word{number}" for number in range(200)] + ["don't", "café"]
    said = [rng.choice(vocabulary, rng.integers(1, 15)).tolist() for _ in range(200)]

    def misheard(word):
        other = str(rng.choice(vocabulary))
        return [[word], [other], [], [word, other]][rng.choice(4, p=[0.76, 0.12, 0.06, 0.06])]

    heard = [[], *([one for word in words for one in misheard(word)] for words in said[1:])]
    names = [f"audio/s{number % 7}-{number}" for number in range(len(said))]
    write_trn(tmp_path / "ref.trn", names, said)
    write_trn(tmp_path / "hyp.trn", names, heard)
    command = "sctk sclite -r ref.trn trn -h hyp.trn trn -i rm -e utf-8 -o rsum stdout".split()
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    totals = re.search(r"\| Sum .*", report.stdout)[0]
    strings, words, *_, errors, wrong_strings = map(int, re.findall(r"\d+", totals))
    ours = sum(map(count_errors, said, heard, strict=True), Errors())
    assert (strings, words, wrong_strings) == (ours.strings, ours.tokens, ours.wrong_strings)
    assert 100 * errors / words == pytest.approx(ours.token_error)
