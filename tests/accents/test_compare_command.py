import json

import pytest
from typer.testing import CliRunner

from brogue import BrogueError
from brogue.cli import app
from tests.accents.corpus import ACCENTS, write_accents
from tests.digits.voices import strings, write_corpus

SYSTEMS = ["high only", "low only", "parallel", "classifier", "MULTI", "UNIV"]


def compare(*arguments):
    outcome = CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def test_json_models_and_report(accented_manifest, tmp_path):
    tests = [write_accents(tmp_path / f"{name}.jsonl", 6, 5, [name]) for name in ACCENTS]
    models, report = tmp_path / "models", tmp_path / "report.html"
    options = ["--epochs", 1, "--json", "--out", models, "--report", report]
    summary = json.loads(compare(accented_manifest, "--test", *tests, *options))

    systems = summary["systems"]
    assert list(systems) == SYSTEMS
    assert {name: one["strings"] for name, one in systems["UNIV"]["accents"].items()} == {
        "high": 6,
        "low": 6,
    }
    assert systems["UNIV"]["string_accuracy"] > systems["low only"]["string_accuracy"]
    assert systems["parallel"]["accent_accuracy"] == 100
    assert systems["parallel"]["arc_count"] > systems["UNIV"]["arc_count"] > 0
    assert systems["MULTI"]["model_megabytes"] == (models / "multi.brogue").stat().st_size / 1e6
    assert len(summary["univ_without"]) == 3
    assert len(list(models.iterdir())) == len(SYSTEMS)
    assert report.read_text().count("<img") == 2


def test_tables_for_other_words_and_an_accent_that_only_the_test_has(tmp_path):
    train, test, words = tmp_path / "train.jsonl", tmp_path / "test.jsonl", ("नौ", "żółć")
    for seed, (name, scale) in enumerate(ACCENTS.items()):
        write_corpus(train, strings(12, words), seed, {"accent": name}, accent=scale)
    write_corpus(test, strings(3, words), fields={"accent": "[middle]"})
    printed = compare(train, "--epochs", 0, "--test", test)
    for text in ["Accent [middle]: 3 strings", "Average", "arc count", "size, MB", *SYSTEMS]:
        assert text in printed


def test_a_cluster_gives_the_same_models_and_figures(tmp_path, dask_cluster):
    corpus = write_accents(tmp_path / "train.jsonl", 12)
    test = write_corpus(tmp_path / "test.jsonl", [["one", "two"]], fields={"accent": "low"})

    def outcome(out, *options):
        printed = compare(corpus, "--test", test, "--epochs", 0, "--json", "--out", out, *options)
        arcs = [system["arc_count"] for system in json.loads(printed)["systems"].values()]
        return arcs, [path.read_bytes() for path in sorted(out.iterdir())]

    remote = outcome(tmp_path / "remote", "--scheduler", dask_cluster.address)
    assert remote == outcome(tmp_path / "local")


@pytest.mark.parametrize(
    ("words", "fields", "message"),
    [
        (["one"], {}, r"no accent is given at .*test.jsonl:1"),
        ([], {"accent": "low"}, r"test.jsonl:1 holds no string"),
    ],
)
def test_a_bad_test_row_is_named(accented_manifest, tmp_path, words, fields, message):
    test = write_corpus(tmp_path / "test.jsonl", [words], fields=fields)
    with pytest.raises(BrogueError, match=message):
        compare(accented_manifest, "--test", test)
