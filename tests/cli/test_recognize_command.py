import dataclasses
import json

import numpy as np
import pytest
import soundfile

from brogue import BrogueError, Result
from tests.fixtures.calls import RATE, SAMPLE, digits, pcm, said
from tests.fixtures.commands import invoke
from tests.fixtures.recordings import encoded


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, samples):
        soundfile.write(name, samples, RATE)
        return name

    return save


def test_one_file_prints_only_its_value(saved):
    assert invoke("recognize", saved("a.wav", digits("415"))).stdout == "415\n"


def test_a_bad_file_does_not_lose_the_others(saved, tmp_path):
    (tmp_path / "empty.wav").touch()
    files = [saved("café 1.wav", digits("415")), "empty.wav", saved("mute.wav", np.zeros(RATE))]
    outcome = invoke("recognize", *files, "gone.wav", saved("b.flac", digits("93")))
    assert outcome.stdout == "café 1.wav\t415\nmute.wav\tnoinput\nb.flac\t93\n"
    empty, gone = outcome.stderr.splitlines()
    assert "empty.wav: it is empty" in empty
    assert "gone.wav: No such file" in gone
    assert outcome.exit_code == 1


def test_a_refusal_is_an_answer_and_not_a_failure(saved):
    outcome = invoke("recognize", saved("a.wav", digits("415")), "--grammar", "digits?length=9")
    assert (outcome.stdout, outcome.exit_code) == ("nomatch\n", 0)


def test_json_has_a_line_for_each_file_with_the_fields_of_a_result(saved):
    files = [saved("a.wav", digits("415")), saved("mute.wav", np.zeros(RATE))]
    heard, mute = map(json.loads, invoke("recognize", *files, "--json").stdout.splitlines())
    assert set(heard) == {"file", *(field.name for field in dataclasses.fields(Result))}
    assert [word["text"] for word in heard["words"]] == ["four", "one", "five"]
    assert (mute["file"], mute["status"], mute["value"]) == ("mute.wav", "noinput", None)


def test_standard_input_takes_a_file_or_bare_samples():
    samples = digits("415")
    assert invoke("recognize", "-", input=encoded(samples, RATE)).stdout == "415\n"
    assert invoke("recognize", "-", "--sample-rate", RATE, input=pcm(samples)).stdout == "415\n"
    assert (
        "give the encoding and sample_rate" in invoke("recognize", "-", input=b"\1\0" * RATE).stderr
    )


def test_a_channel_can_be_chosen(saved):
    sides = [np.pad(side, (0, 4 * RATE - len(side))) for side in (digits("415"), digits("93"))]
    call = saved("call.wav", np.column_stack(sides))
    assert [invoke("recognize", call, "--channel", n).stdout for n in (1, 2)] == ["415\n", "93\n"]


def test_a_grammar_file_gives_its_value(saved, tmp_path):
    (tmp_path / "menu.txt").write_text("Sales\nTechnical Support\n")
    call = saved("a.wav", said("technical-support"))
    assert invoke("recognize", call, "--grammar", "menu.txt").stdout == "Technical Support\n"


def test_a_grammar_and_an_ngram_cannot_both_be_given():
    with pytest.raises(BrogueError, match="not both"):
        invoke("recognize", SAMPLE, "--grammar", "digits", "--lm", "any.arpa")
