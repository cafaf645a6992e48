import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from brogue.corpus import CorpusError, read_corpus, survey_corpus
from tests.fixtures.recordings import damaged, encoded, sweep

TONE = sweep(8000, 2)
NUMBER = ("zero", "two", "zero", "seven")
KALDI = {
    "wav.scp": "call a.wav\n",
    "segments": "first call 0 0.5\nsecond call 0.5 -1 1\n",
    "text": "first ONE\nsecond\n",
    "utt2spk": "first ann\nsecond bob\n",
}
MANIFESTS = {
    "m.jsonl": '{"audio_filepath": "a.wav", "text": "one", "offset": 0.5, "duration": 1}\n',
    "m.csv": 'audio,text,start,end,channel\na.wav,"one, two",0.5,1,2\n',
    "m.tsv": "path\tsentence\na.wav\tone\n",
}


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    write_file("a.wav", encoded(np.stack([TONE, 0 * TONE], 1), 8000))
    return write_file


@pytest.fixture
def manifest(write):
    def write_manifest(*rows):
        lines = [json.dumps({"audio_filepath": "a.wav", "text": "one"} | row) for row in rows]
        return write("m.jsonl", "\n".join(lines))

    return write_manifest


@pytest.fixture
def kaldi(write, tmp_path):
    def write_folder(changes):
        for name, content in (KALDI | changes).items():
            write(f"data/train/{name}", content)
        return tmp_path / "data/train"

    return write_folder


def test_json_lines(manifest, tmp_path):
    path = manifest(
        {"text": "Four, five!", "duration": 9, "speaker": 7, "accent": "uk", "fold": 2},
        {"text": "", "offset": 0.5, "duration": 1, "channel": 1},
    )
    whole, part = read_corpus(path)
    assert (whole.id, whole.audio, whole.words) == ("a", tmp_path / "a.wav", ("four", "five"))
    assert (whole.duration, whole.speaker, whole.accent, whole.end) == (2, "7", "uk", None)
    assert (whole.fields, whole.origin) == ({"fold": 2}, f"{path}:1")
    assert (part.words, part.duration, part.speaker, part.accent) == ((), 1, part.id, None)
    np.testing.assert_allclose(part.samples(8000), TONE[4000:12000], atol=1e-4)
    assert len({whole, part, replace(whole)}) == 2


@pytest.mark.parametrize(
    "table",
    [
        "audio,text,speaker\na.wav,0207,Zoë\n",
        "\ufeffAudio File;Transcript;Speaker ID\r\n\r\n;;\r\na.wav;0207;Zoë\r\n",
        "Calls, in March\n\nfile, words, caller,,\n a.wav , 0207 , Zoë,,\n",
        'sep=|\n"wav"|"text"|"speaker"\n"a.wav"|"02\n07"|"Zoë"',
        'PATH\tTEXT\tSPEAKER\n.\\a.wav\t"0207"\tZoë\n',
    ],
)
def test_tables_as_spreadsheets_save_them(write, table):
    (utterance,) = read_corpus(write("calls.csv", table))
    assert (utterance.id, utterance.words, utterance.speaker) == ("a", NUMBER, "Zoë")


def test_a_json_array_is_read_and_another_document_gets_one_message(write):
    (row,) = read_corpus(write("all.json", '[\n{"audio": "a.wav",\n"text": "one"}\n]'))
    assert row.words == ("one",)
    with pytest.raises(CorpusError, match=r"^[^\n]*all.json is not a JSON array[^\n]*$"):
        read_corpus(write("all.json", '{\n"audio": "a.wav",\n"text": "one"\n}'))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<s> <sil> one [cough] {breath}two <SPOKEN_NOISE> </s>", "one two"),
        ("++UM++ one !SIL [door slams] (laughs) [laughter-two] <noise_2/>", "one two"),
        ("[noise]", ""),
        ("one ((two)) (three) a < b and c > d th[e]-", "one two three a b and c d th e"),
    ],
)
def test_noise_tags_are_not_words(manifest, text, words):
    assert read_corpus(manifest({"text": text}))[0].words == tuple(words.split())


def test_a_row_can_say_how_headerless_audio_is_encoded(manifest, write):
    write("a.pcm", encoded(TONE, 8000, "RAW", "ULAW"))
    (row,) = read_corpus(manifest({"audio_filepath": "a.pcm", "encoding": "ulaw"}))
    np.testing.assert_allclose(row.samples(8000), TONE, atol=0.02)


def test_common_voice(write):
    write("clips/b.mp3", encoded(TONE, 8000, "MP3", "MPEG_LAYER_III"))
    rows = (
        'client_id\tpath\tsentence\tage\taccents\nc1\tb.mp3\t"Yes\tteens\tIrish\nc2\tb.mp3\tNo\t\t'
    )
    first, second = read_corpus(write("train.tsv", rows))
    assert (first.words, first.speaker, first.accent) == (("yes",), "c1", "Irish")
    assert (first.fields, second.words, second.accent) == ({"age": "teens"}, ("no",), None)


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ("a.wav,one\n", "m.csv: no header"),
        ("audio,text,Text\n", "m.csv: two columns"),
        ("audio,text\n", "m.csv holds no utterances"),
        ("audio,text\n\na.wav\n", "m.csv:3: no transcript"),
        ("audio,text\na.wav,one, two\n", "m.csv:2: 3 cells"),
        ('audio,text\na.wav,"one\na.wav,two\n', "m.csv:2: a quotation mark"),
        ("audio;text;start\na.wav;one;1,250\n", "m.csv:2: the comma"),
        ("audio,text\né.wav,one".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(write, table, problem):
    with pytest.raises(CorpusError, match=problem):
        read_corpus(write("m.csv", table))


def test_kaldi_segments(kaldi):
    first, second = read_corpus(kaldi({}))
    assert (first.id, first.words, first.speaker, first.end) == ("first", ("one",), "ann", 0.5)
    assert (second.words, second.start, second.duration, second.channel) == ((), 0.5, 1.5, 2)


def test_kaldi_whole_recordings(write, tmp_path):
    write("wav.scp", f"call {tmp_path / 'a.wav'}\n")
    write("text", "call\t0207\n")
    (utterance,) = read_corpus(tmp_path)
    assert (utterance.id, utterance.words, utterance.duration) == ("call", NUMBER, 2)


@pytest.mark.parametrize(
    ("command", "channel"),
    [
        ("sox a.wav -t wav -r 8000 -c 1 -b 16 -", None),
        ("/usr/bin/sox -R -t wav 'a.wav' -t wav - remix 2 rate -v 16k dither", 2),
        ("flac -c -d -s a.wav", None),
        ("flac -cds a.wav|sox -t wav - -t wav - channels 1", None),
        ("tools/sph2pipe_v2.5/sph2pipe -f wav -p -c 2 a.wav", 2),
        ('ffmpeg -v error -i "a.wav" -f wav -ar 16000 -ac 1 - 2>/dev/null', None),
        ("ffmpeg -i a.wav -af 'pan=mono|c0=c1' -f wav pipe:1", 2),
        ("cat a.wav", None),
    ],
)
def test_a_command_in_wav_scp_gives_its_file_and_channel(kaldi, tmp_path, command, channel):
    first, _ = read_corpus(kaldi({"wav.scp": f"call {command} |\n"}))
    assert (first.audio, first.channel) == (tmp_path.resolve() / "a.wav", channel)


@pytest.mark.parametrize(
    "command",
    [
        "sox a.wav -t wav - speed 0.9",
        "sox a.wav -t wav - rate 8000 trim 1",
        "sox a.wav a.wav -t wav -",
        "ffmpeg -ss 1 -i a.wav -f wav -",
        "sph2pipe -t 0:1 a.wav",
        "cat a.wav | wav-reverberate - -",
        "cat $(ls)",
        "flac -c -d 'a.wav",
        "sox -t",
    ],
)
def test_a_command_that_may_change_the_audio_is_refused(kaldi, command):
    with pytest.raises(CorpusError, match="cannot tell what"):
        read_corpus(kaldi({"wav.scp": f"call {command} |\n"}))


RECORDING = {"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "a.wav"}]}
SUPERVISION = {"id": "s", "recording_id": "r", "start": 0.75, "duration": 1, "channel": 1}
SUPERVISION |= {"text": "ONE", "speaker": "ann", "custom": {"accent": "irish"}}
CUT = {"id": "c", "start": 0.5, "duration": 1.5, "channel": 1, "recording": RECORDING}
CUT |= {"supervisions": [SUPERVISION | {"start": 0.25}], "type": "MonoCut"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("cuts.jsonl", CUT), ("cuts.json", [CUT]), ("x_supervisions_dev.jsonl", SUPERVISION)],
)
def test_lhotse(write, name, content):
    write("data/manifests/x_recordings_dev.jsonl", json.dumps(RECORDING))
    (row,) = read_corpus(write(f"data/manifests/{name}", json.dumps(content)))
    assert (row.id, row.words, row.speaker, row.accent) == ("s", ("one",), "ann", "irish")
    assert (row.audio.name, row.start, row.end, row.channel) == ("a.wav", 0.75, 1.75, 2)


@pytest.mark.parametrize(
    ("record", "problem"),
    [
        (RECORDING, "give the supervisions or cuts"),
        (SUPERVISION, "put its recordings beside it"),
        ({"id": "c", "tracks": []}, "mixed"),
        (CUT | {"supervisions": []}, "no transcript"),
        (CUT | {"supervisions": [None]}, "not as Lhotse writes it"),
        (CUT | {"recording": RECORDING | {"transforms": [{"name": "Speed"}]}}, "perturbed"),
    ],
)
def test_what_cannot_be_read_of_lhotses_is_named(write, record, problem):
    with pytest.raises(CorpusError, match=problem):
        read_corpus(write("m.jsonl", json.dumps(record)))


def test_a_command_in_wav_scp_is_refused_and_never_run(kaldi, tmp_path):
    with pytest.raises(CorpusError, match=r"never runs commands.*`touch "):
        read_corpus(kaldi({"wav.scp": f"call touch {tmp_path / 'ran'} |\n"}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"text": "first one\n"}, "segments:2: second is not in text"),
        ({"text": "first\nsecond\nthird\n"}, "text:3: third is not in segments"),
        ({"text": "first\nsecond\nfirst\n"}, "text:3: first is also at"),
        ({"utt2spk": "first ann\n"}, "second is not in utt2spk"),
        ({"wav.scp": "other a.wav\n"}, "call is not in wav.scp"),
        ({"segments": "first call 0\n"}, "segments:1: not a segment"),
    ],
)
def test_kaldi_files_must_agree(kaldi, changes, problem):
    with pytest.raises(CorpusError, match=problem):
        read_corpus(kaldi(changes))


def test_a_folder_of_audio_and_transcripts(write, tmp_path):
    write("ann/é 1.WAV", encoded(TONE, 8000))
    write("ann/é 1.lab", "0207\n")
    write("ann/._é 1.WAV", "a Mac's metadata")
    utterances, problems = survey_corpus(tmp_path)
    assert [(u.id, u.speaker, u.words) for u in utterances] == [("ann/é_1", "ann", NUMBER)]
    assert problems == [f"{tmp_path / 'a.wav'}: no transcript: write it in a.txt"]
    write("a.txt", "one")
    assert len(read_corpus(tmp_path)) == 2


def test_every_bad_row_is_listed(manifest, write):
    write("cut.wav", encoded(TONE, 8000)[:1000])
    write("none.wav", encoded(TONE[:0], 8000))
    bad = {
        "no audio file": {"audio_filepath": "missing.wav"},
        "is named": {"audio_filepath": None},
        "truncated": {"audio_filepath": "cut.wav"},
        "no samples": {"audio_filepath": "none.wav"},
        "no transcript": {"text": None},
        "in quotes": {"text": 207},
        "in words": {"text": "2.07E+05"},
        "not inside": {"offset": 1.5, "duration": 1},
        "plain number": {"offset": "soon"},
        "no channel 3": {"channel": 3},
    }
    path = manifest(*bad.values(), {})
    with pytest.raises(CorpusError) as refusal:
        read_corpus(path)
    problems = refusal.value.problems
    for line, (cause, problem) in enumerate(zip(bad, problems, strict=True), 1):
        assert problem.startswith(f"{path}:{line}: ")
        assert cause in problem
    assert str(pickle.loads(pickle.dumps(refusal.value))).splitlines() == problems
    utterances, surveyed = survey_corpus(path)
    assert (len(utterances), surveyed) == (1, problems)


def test_a_bad_manifest_does_not_hide_the_others(manifest, write, tmp_path):
    bad = [tmp_path / "missing.jsonl", tmp_path / "a.wav", write("broken.jsonl", "{,\n[]\n")]
    utterances, problems = survey_corpus(*bad, manifest({}))
    assert (len(utterances), len(problems)) == (1, 4)


def test_ids_are_unique_safe_and_stable(manifest, tmp_path):
    names = ["../../x", "/x", "X", "x~2", "a b(c)", "..", "é" * 300, "\ud800", "C:\\x"]
    path = manifest({}, {}, *({"id": name} for name in names))
    ids = [utterance.id for utterance in read_corpus(path, path)]
    assert len({name.lower() for name in ids}) == len(ids)
    assert ids[: len(ids) // 2] == [utterance.id for utterance in read_corpus(path)]
    for name in ids:
        file = (tmp_path / "out" / f"{name}.TextGrid").resolve()
        assert file.is_relative_to(tmp_path.resolve() / "out")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


def test_an_accent_in_a_path_may_be_spelled_either_way(manifest, write):
    write("\u00e9.wav", encoded(TONE, 8000))
    assert read_corpus(manifest({"audio_filepath": "e\u0301.wav"}))[0].id == "\u00e9"


def test_audio_is_found_from_any_working_folder(manifest, tmp_path, monkeypatch):
    manifest({})
    monkeypatch.chdir(tmp_path)
    assert read_corpus(Path("m.jsonl"))[0].audio.is_absolute()


QUICK = settings(
    derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize("name", [*MANIFESTS, *KALDI, "a.txt"])
@QUICK
@given(data=st.data())
def test_any_bytes_give_utterances_or_problems(write, kaldi, tmp_path, name, data):
    sound = (MANIFESTS | KALDI).get(name, "one")
    content = data.draw(st.binary() | st.text() | damaged(sound.encode()))
    path = kaldi({name: content}) if name in KALDI else write(name, content)
    utterances, problems = survey_corpus(tmp_path if name == "a.txt" else path)
    assert utterances or problems
    assert all(len(problem.splitlines()) == 1 for problem in problems)


@QUICK
@given(
    st.dictionaries(
        st.sampled_from("audio_filepath text id speaker offset end duration channel".split()),
        st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.none()),
    )
)
def test_any_json_values_give_an_utterance_or_a_problem(manifest, row):
    utterances, problems = survey_corpus(manifest(row))
    assert len(utterances) + len(problems) == 1


ANSWERS = {
    "m.jsonl": '{"audio": "a.wav", "grammar": "g/menu.abnf", "value": 42.50, "slots": {"a": 1}}',
    "m.csv": 'audio,text,Grammar,value,slots\na.wav,,g\\menu.abnf,42.50,"{""a"": 1}"',
    "m.tsv": 'audio\tgrammar\tvalue\tslots\na.wav\tg/menu.abnf\t42.50\t{"a": 1}',
}


@pytest.mark.parametrize("name", [*ANSWERS, "kaldi"])
def test_an_answer_serves_for_evaluation_but_is_never_taken_for_silence(write, tmp_path, name):
    files = {"wav.scp": "a.wav", "utt2grammar": "g/menu.abnf", "utt2value": "42.50"}
    for file, cell in (files | {"utt2slots": '{"a": 1}'}).items():
        write(file, f"a {cell}")
    path = write(name, ANSWERS[name]) if name in ANSWERS else tmp_path
    (row,) = read_corpus(path, needs="answer")
    assert (row.grammar, row.value, row.slots) == (tmp_path / "g/menu.abnf", "42.50", {"a": 1})
    assert not row.is_transcribed
    with pytest.raises(CorpusError, match="a value but no transcript"):
        read_corpus(path)


def test_a_rows_grammar_may_be_a_builtin_or_phrases(manifest):
    grammars = ["alphanumeric?pattern=A.[0-9]", ("yes", "no"), None]
    rows = read_corpus(manifest(*({"grammar": one} for one in grammars)), needs="answer")
    assert [row.grammar for row in rows] == grammars


def test_bad_slots_matter_only_to_work_that_reads_them(manifest):
    path = manifest({"slots": [1]})
    assert read_corpus(path)[0].slots is None
    with pytest.raises(CorpusError, match="write an object"):
        read_corpus(path, needs="answer")


def test_audio_alone_serves_only_where_that_is_asked_for(manifest):
    path = manifest({"text": None})
    assert not read_corpus(path, needs="audio")[0].is_transcribed
    with pytest.raises(CorpusError, match="no transcript"):
        read_corpus(path, needs="answer")
