"""OpenAI's transcription API, through the official client."""

import gzip
import io
import json
import math
import re

import av
import openai
import pytest

from brogue.language.english import ENGLISH
from tests.fixtures.recordings import encoded
from tests.server.clients import (
    GRAMMAR,
    PHRASE,
    RATE,
    SAMPLES,
    SPEECH,
    VALUE,
    WAV,
    openai_client,
    request,
    transcribe,
)

CONTAINERS = {
    "m4a": ("ipod", "aac"),
    "mp4": ("mp4", "aac"),
    "webm": ("webm", "libopus"),
    "mp3": ("mp3", "libmp3lame"),
    "ogg": ("ogg", "libopus"),
    "flac": ("flac", "flac"),
}
MUTE = ("mute.wav", encoded(0 * SAMPLES, RATE))
FORM = {"Content-Type": "multipart/form-data; boundary=x"}


def sample_in(muxer: str, codec: str) -> bytes:
    file = io.BytesIO()
    frame = av.AudioFrame.from_ndarray(SAMPLES[None], format="s16", layout="mono")
    frame.rate, frame.pts = RATE, 0
    with av.open(file, "w", format=muxer) as container:
        stream = container.add_stream(codec, rate=48000, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def test_an_upload_gives_what_the_library_does(server, recognizer):
    expected = recognizer.recognize(WAV)
    result = transcribe(server, language="en", prompt="a phone number", temperature=0)
    assert (result.text, result.status, result.value) == (expected.text, "match", VALUE)
    assert result.confidence == pytest.approx(expected.confidence)


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_it_takes_the_formats_that_openai_takes(server, suffix):
    assert transcribe(server, (f"call.{suffix}", sample_in(*CONTAINERS[suffix]))).value == VALUE


def test_the_name_tells_the_encoding_of_headerless_audio(server):
    assert transcribe(server, ("call.sln", SPEECH)).value == VALUE


def test_verbose_json_has_words_and_segments(server, recognizer):
    result = transcribe(
        server, response_format="verbose_json", timestamp_granularities=["word", "segment"]
    )
    expected = recognizer.recognize(WAV).words
    assert [(one.word, one.start, one.end) for one in result.words] == [
        (one.text, one.start, one.end) for one in expected
    ]
    assert result.duration == len(SAMPLES) / RATE
    (segment,) = result.segments
    assert (segment.start, segment.end) == (expected[0].start, expected[-1].end)


def test_text_and_subtitles(server, recognizer):
    text = recognizer.recognize(WAV).text
    assert transcribe(server, response_format="text") == f"{text}\n"
    span = r"00:00:0\d{0}\d{{3}} --> 00:00:0\d{0}\d{{3}}"
    srt, vtt = (transcribe(server, response_format=name) for name in ("srt", "vtt"))
    assert re.fullmatch(f"1\n{span.format(',')}\n{text}\n\n", srt)
    assert re.fullmatch(f"WEBVTT\n\n{span.format('[.]')}\n{text}\n\n", vtt)


def test_a_client_may_ask_for_a_stream(server):
    with openai_client(server) as client:
        events = client.audio.transcriptions.create(file=("a.wav", WAV), model="any", stream=True)
        delta, done = events
    assert (delta.delta, done.value) == (done.text, VALUE)


def test_a_refused_answer_is_an_empty_transcript(server):
    result = transcribe(server, MUTE, response_format="verbose_json")
    assert (result.text, result.status, result.value, result.segments) == ("", "noinput", None, [])
    assert transcribe(server, MUTE, response_format="srt") == ""
    with openai_client(server) as client:
        create = client.audio.transcriptions.with_raw_response.create
        response = create(file=MUTE, model="any", response_format="text")
    assert response.headers["Brogue-Status"] == "noinput"


def test_the_model_or_a_field_names_the_grammar(server):
    assert transcribe(server, model="boolean").status == "nomatch"
    assert transcribe(server, model="boolean", extra_body={"grammar": "digits"}).value == VALUE
    assert transcribe(server, extra_body={"phrase_list": ["billing", PHRASE]}).value == PHRASE


def test_the_models_are_the_grammars_that_can_be_used(server):
    with openai_client(server) as client:
        names = [model.id for model in client.models.list()]
    assert names == ["default", *ENGLISH.builtins]


def test_a_model_is_retrieved_only_if_it_is_a_grammar(server):
    with openai_client(server) as client:
        assert client.models.retrieve("default").grammar == GRAMMAR
        assert client.models.retrieve("digits?length=4").id == "digits?length=4"
        for name in ("whisper-1", "digits?length=many"):
            with pytest.raises(openai.NotFoundError, match=r"builtin|length"):
                client.models.retrieve(name)


def test_logprobs_are_the_words_confidences(server, recognizer):
    assert transcribe(server).logprobs is None
    result = transcribe(server, include=["logprobs"])
    assert "".join(one.token for one in result.logprobs) == result.text
    expected = [word.confidence for word in recognizer.recognize(WAV).words]
    assert [math.exp(one.logprob) for one in result.logprobs] == pytest.approx(expected, abs=1e-6)


def test_peaks_outline_what_was_heard(server):
    peaks = transcribe(server, extra_body={"include": ["peaks"]}).peaks
    assert len(peaks) == math.ceil(100 * len(SAMPLES) / RATE)
    assert max(peaks) == pytest.approx(abs(SAMPLES).max() / 32768, abs=0.001)


def test_phrases_can_be_checked_before_they_are_used(server):
    body = json.dumps({"phrase_list": ["C#", "call zorblatt."]})
    checked = json.loads(request(server, "/v1/grammars", body).text)
    assert checked["guessed"] == ["zorblatt"]
    assert list(checked["read_as"]) == ["C#"]
    assert checked["read_as"]["C#"].startswith("c ")
    assert request(server, "/v1/grammars", "[]").status == 400


def test_gzip_is_never_inflated(server):
    packed = gzip.compress(WAV)
    with pytest.raises(openai.BadRequestError):
        transcribe(server, ("call.wav.gz", packed))
    headers = FORM | {"Content-Encoding": "gzip"}
    assert "compressed" in request(server, "/v1/audio/transcriptions", packed, headers).text


@pytest.mark.parametrize(
    ("options", "field", "complaint"),
    [
        ({"file": ("notes.txt", b"not audio")}, "file", "not audio"),
        ({"file": ("empty.wav", b"")}, "file", "empty"),
        ({"file": ("cut.m4a", b"\0\0\0\x20ftypM4A ")}, "file", "damaged"),
        ({"response_format": "yaml"}, "response_format", "verbose_json"),
        ({"model": "digits?length=-1"}, "grammar", "length"),
        ({"extra_body": {"grammar": __file__}}, "grammar", "must be a builtin"),
    ],
)
def test_a_mistake_is_explained(server, options, field, complaint):
    with pytest.raises(openai.BadRequestError, match=complaint) as caught:
        transcribe(server, **options)
    assert caught.value.param == field


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"{}", {"Content-Type": "application/json"}),
        (b"rubbish", FORM),
        (b"rubbish", {"Content-Type": "multipart/form-data"}),
        (b'--x\r\nContent-Disposition: form-data; name="file"\r\n\r\ntext\r\n--x--\r\n', FORM),
    ],
)
def test_a_body_without_a_recording_is_a_bad_request(server, body, headers):
    status, text = request(server, "/v1/audio/transcriptions", body, headers)
    assert (status, json.loads(text)["error"]["code"]) == (400, "invalid_request")


def test_a_wrong_path_points_to_the_right_one(server):
    status, text = request(server, "/audio/transcriptions", b"")
    assert status == 404
    assert "/v1/audio/transcriptions" in text
