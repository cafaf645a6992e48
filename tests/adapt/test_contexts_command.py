import json
from collections import Counter
from functools import partial

import pytest

from brogue import BrogueError
from brogue.studies.polyphones.coverage import Coverage
from tests.fixtures.commands import invoke


def test_coverage_is_the_share_of_polyphone_types_that_training_had():
    found = Coverage.of(Counter({(1,): 3, (2,): 4}), Counter({(1,): 12, (3,): 5}))
    assert (found.phones, found.polyphones, found.coverage) == (7, 2, 50)
    assert found.running_coverage == pytest.approx(100 * 3 / 7)
    assert found.likeness == pytest.approx(3 * 12 / (5 * 13))


def test_an_accent_has_polyphones_that_training_lacked(tone_model, tone_corpus, respelled):
    printed = invoke("contexts", tone_corpus, respelled, "--model", tone_model, "--json").stdout
    training, accent = json.loads(printed).values()
    assert training["dictionary"]["coverage"] > 95
    assert training["spoken"]["coverage"] > 95
    assert accent["spoken"]["coverage"] < 80


def test_a_cluster_counts_the_same_and_leaves_nothing(
    tone_model, respelled, dask_cluster, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    count = partial(invoke, "contexts", respelled, "--model", tone_model, "--json")
    assert count("--scheduler", dask_cluster.address).stdout == count().stdout
    assert not list(tmp_path.iterdir())


def test_the_report_has_both_plots_and_the_trees(tone_model, other_accented, specialized, tmp_path):
    options = ["--tree", "o:2", "--adapted", specialized, "--report", tmp_path / "r.html"]
    printed = invoke("contexts", other_accented, "--model", tone_model, *options).stdout
    page = (tmp_path / "r.html").read_text()
    assert "dictionary" in printed
    assert page.count("<img") == 3
    assert "Context tree for state 2 of o" in page


@pytest.mark.parametrize(
    ("tree", "message"), [("o", "such as OW:2"), ("o:4", "choose 1 to 3"), ("q:1", "no phone q")]
)
def test_a_tree_that_is_not_there(tone_model, accented, tmp_path, tree, message):
    with pytest.raises(BrogueError, match=message):
        invoke(
            "contexts", accented, "--model", tone_model, "--tree", tree, "--report", tmp_path / "r"
        )


def test_a_model_without_polyphones_is_refused(accented):
    with pytest.raises(BrogueError, match="brogue train phones"):
        invoke("contexts", accented, "--model", "gmm")
