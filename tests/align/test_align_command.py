import numpy as np
import pytest
import soundfile
from praatio.textgrid import openTextgrid
from typer.testing import CliRunner

from brogue.cli import app
from tests.fixtures.tones import RATE, WORDS, speak, write_clip, write_manifest


@pytest.fixture
def align(tone_model, tmp_path):
    def run(rows, *options):
        manifest = write_manifest(tmp_path / "clips.jsonl", rows)
        arguments = ["align", manifest, "--out", tmp_path / "out", "--model", tone_model, *options]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture
def clip(tmp_path):
    rng = np.random.default_rng(3)
    return lambda name, text: write_clip(tmp_path / f"{name}.wav", text.split(), rng)


def tier(folder, name, which):
    grid = openTextgrid(str(folder / "out" / f"{name}.TextGrid"), includeEmptyIntervals=False)
    return grid.getTier(which).entries


def ctm(folder, name):
    return [line.split() for line in (folder / "out" / f"{name}.ctm").read_text().splitlines()]


def assert_near(found, times):
    assert [one.label for one in found] == [label for *_, label in times]
    errors = np.array([one[:2] for one in found]) - [one[:2] for one in times]
    assert abs(errors).mean() < 0.025 and abs(errors).max() < 0.08


def test_words_and_phones_are_where_they_were_spoken(align, clip, tmp_path):
    row, times = clip("café", "sat oat tia sto")
    assert align([row]).exit_code == 0
    words, phones = tier(tmp_path, "café", "words"), tier(tmp_path, "café", "phones")
    assert_near(phones, times)
    assert tuple(words[1]) == (phones[3].start, phones[5].end, "oat")
    for lines, entries in (ctm(tmp_path, "words"), words), (ctm(tmp_path, "phones"), phones):
        for (name, channel, start, length, label), entry in zip(lines, entries, strict=True):
            assert (name, channel, label) == ("café", "1", entry.label)
            assert float(start) + float(length) == pytest.approx(entry.end, abs=1e-3)


def test_a_segment_keeps_the_clock_of_its_file(align, clip, tmp_path):
    row, times = clip("call", "sat oat tia sto")
    offset = (times[5][1] + times[6][0]) / 2
    assert align([row | {"id": "end", "text": "tia sto", "offset": offset}]).exit_code == 0
    assert_near(tier(tmp_path, "end", "phones"), times[6:])
    assert ctm(tmp_path, "words")[0][0] == "call"


def test_segments_of_files_with_one_name_stay_apart(align, clip, tmp_path):
    rows = []
    for folder in "ab":
        (tmp_path / folder).mkdir()
        row, times = clip(f"{folder}/x", "sat oat")
        rows.append(row | {"audio_filepath": f"{folder}/x.wav", "end": times[-1][1] + 0.05})
    assert align(rows).exit_code == 0
    assert [line[0] for line in ctm(tmp_path, "words")] == ["a/x", "a/x", "b/x", "b/x"]


def test_earlier_times_stay_until_their_speech_is_aligned_again(align, clip, tmp_path):
    row, times = clip("call", "sat oat tia sto")
    middle = (times[5][1] + times[6][0]) / 2
    first, second = (
        row | {"text": "sat oat", "end": middle},
        row | {"text": "tia sto", "offset": middle},
    )
    other = clip("other", "sit")[0]
    align([first, second, other])
    earlier = sorted(ctm(tmp_path, "phones"))
    assert align([other | {"text": "cod"}]).exit_code == 1
    assert sorted(ctm(tmp_path, "phones")) == earlier
    assert align([second, other]).exit_code == 0
    assert sorted(ctm(tmp_path, "phones")) == earlier


def test_bad_rows_are_named_and_the_others_still_align(align, clip, tmp_path):
    (tmp_path / "torn.wav").write_bytes(b"RIFF")
    rows = [
        clip("wrong", "oat oat oat oat")[0] | {"text": "sit sit sit sit"},
        clip("short", "sat")[0] | {"text": "sat " * 40},
        clip("unknown", "sat sit")[0] | {"text": "sat cod"},
        {"audio_filepath": "torn.wav", "text": "sat"},
        clip("good", "toss asi")[0],
        clip("wordless", "")[0],
    ]
    outcome = align(rows)
    assert outcome.exit_code == 1
    assert ":1: wrong.wav: the transcript does not fit" in outcome.stderr
    assert ":2: short.wav: the audio ends before" in outcome.stderr
    assert ":3: unknown.wav: no pronunciation for cod" in outcome.stderr
    assert "torn.wav" in outcome.stderr
    assert {path.stem for path in tmp_path.glob("out/*.TextGrid")} == {"good", "wordless"}
    assert [line[-1] for line in ctm(tmp_path, "words")] == ["toss", "asi"]
    assert align(rows[:1], "--force").exit_code == 0


def test_a_lexicon_adds_words(align, clip, tmp_path):
    (tmp_path / "more.txt").write_text("SATT s a t\n")
    row, times = clip("a", "sat sit")
    assert align([row | {"text": "Satt, sit."}], "--lexicon", tmp_path / "more.txt").exit_code == 0
    assert_near(tier(tmp_path, "a", "phones"), times)


def test_a_long_recording_recovers_from_a_gap_in_its_transcript_and_says_where(align, tmp_path):
    rng = np.random.default_rng(4)
    words = rng.choice(WORDS, 300).tolist()
    samples, times = speak(words, rng)
    soundfile.write(tmp_path / "long.wav", samples, RATE)
    outcome = align([{"audio_filepath": "long.wav", "text": " ".join(words[:100] + words[115:])}])
    assert outcome.exit_code == 0
    start, end = map(int, outcome.stderr.split("transcript at ")[1].split()[0].split("–"))
    assert times[300][0] - 8 < start < times[322][0] < end < times[345][0] + 8
    assert_near(tier(tmp_path, "long", "phones")[-500:], times[-500:])


def test_a_cluster_finds_the_same_times(align, clip, tmp_path, dask_cluster):
    rows = [clip(name, "sat oat tia")[0] for name in "ab"]
    align(rows)
    local = ctm(tmp_path, "phones")
    (tmp_path / "out" / "phones.ctm").unlink()
    assert align(rows, "--scheduler", dask_cluster.address).exit_code == 0
    assert ctm(tmp_path, "phones") == local != []
