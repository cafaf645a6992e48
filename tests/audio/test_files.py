import io
import os
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from G722 import G722
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from brogue.audio import header, load
from brogue.errors import BrogueError
from tests.fixtures.recordings import (
    CONTAINER_FORMATS,
    FORMATS,
    SECONDS,
    damaged,
    encoded,
    muxed,
    recording,
    sweep,
)

TONE = sweep(8000)


class Pipe(io.RawIOBase):
    """A stream that cannot seek and gives little at a time."""

    def __init__(self, data):
        self._data = io.BytesIO(data)

    def readinto(self, buffer):
        return self._data.readinto(memoryview(buffer)[:1000])


@pytest.fixture
def saved(tmp_path):
    def save(name, data=None):
        (tmp_path / name).write_bytes(recording(name) if data is None else data)
        return tmp_path / name

    return save


@pytest.fixture(autouse=True)
def silent_libraries(capfd):
    yield
    assert capfd.readouterr().err == ""


def assert_sounds_like(samples, expected):
    assert samples.dtype == np.float32
    assert 0 <= len(samples) - len(expected) <= 400  # codecs pad their last frame
    assert np.std(samples[: len(expected)] - expected) < 0.06


def assert_refused(path, cause, **options):
    with pytest.raises(BrogueError, match=cause) as refusal:
        load(path, 8000, **options)
    assert str(path) in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_loads_from_a_path_and_a_pipe(saved, name):
    path = saved(name)
    assert_sounds_like(load(path, 8000), TONE)
    assert np.array_equal(load(Pipe(recording(name)), 8000), load(str(path), 8000))
    assert header(path).duration == pytest.approx(SECONDS, abs=0.2)
    assert header(path).rate == (48000 if name in CONTAINER_FORMATS else 8000)


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "a.webm"])
@pytest.mark.parametrize("start", [0.5, 2.0])
def test_a_segment_is_that_part_of_the_whole(saved, name, start):
    part = load(saved(name), 8000, start=start, end=start + 0.5)
    assert len(part) == 4000
    assert_sounds_like(part, TONE[round(start * 8000) :][:4000])


def test_a_webm_segment_is_right_to_a_millisecond(saved):
    part = load(saved("a.webm"), 8000, start=2.0, end=2.5)
    assert abs(np.correlate(TONE, part).argmax() - 16000) <= 8


@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_file_is_refused(saved, name):
    data = recording(name)
    assert_refused(saved(name, data[: len(data) * 3 // 4]), "truncated")


@pytest.mark.parametrize("rate", [6000, 11025, 44100, 192000])
def test_any_rate_is_resampled(rate):
    assert_sounds_like(load(encoded(sweep(rate), rate), 16000), sweep(16000))


@pytest.mark.parametrize(
    ("suffix", "subtype", "rate"),
    [
        ("ulaw", "ULAW", 8000),
        ("ALAW", "ALAW", 8000),
        ("gsm", "GSM610", 8000),
        ("sln", "PCM_16", 8000),
        ("ul", "ULAW", 8000),
        ("al", "ALAW", 8000),
        ("slin", "PCM_16", 8000),
        ("sln16", "PCM_16", 16000),
        ("sln44", "PCM_16", 44100),
        ("slin48", "PCM_16", 48000),
    ],
)
def test_asterisk_files_have_no_header(saved, suffix, subtype, rate):
    path = saved(f"call.{suffix}", encoded(sweep(rate), rate, "RAW", subtype))
    assert_sounds_like(load(path, 8000), TONE)
    assert (header(path).duration, header(path).rate) == (SECONDS, rate)


def test_bare_pcm_needs_its_rate(saved):
    path = saved("call.raw", encoded(sweep(16000), 16000, "RAW"))
    assert_sounds_like(load(path, 8000, sample_rate=16000), TONE)
    assert_refused(path, "sample_rate")


def test_g722(saved):
    path = saved("call.g722", G722(16000, 64000).encode((sweep(16000) * 32767).astype(np.int16)))
    whole = load(path, 16000)
    assert_sounds_like(whole[22:], sweep(16000)[:-22])  # the codec's filters take 22 samples
    assert_sounds_like(load(path, 16000, start=1.0001, end=2), whole[16002:32000])
    assert (header(path).duration, header(path).rate) == (SECONDS, 16000)


@pytest.mark.parametrize("encoding", ["ulaw", "alaw"])
def test_a_suffix_with_two_meanings_lets_the_user_choose(saved, encoding):
    path = saved("call.pcm", data := encoded(TONE, 8000, "RAW", encoding.upper()))
    assert_refused(path, "µ-law from Asterisk, and 16-bit")
    assert_refused(path, "µ-law from Asterisk, and 16-bit", sample_rate=8000)
    assert_refused(path, "no encoding 'mp3'", encoding="mp3")
    for source in (path, data, Pipe(data), np.frombuffer(data, np.uint8)):
        assert_sounds_like(load(source, 8000, encoding=encoding), TONE)
    path = saved("call.pcm", encoded(TONE, 8000, "RAW"))
    assert_sounds_like(load(path, 8000, sample_rate=8000), TONE)


def left_open(kind, subtype, seconds):
    """A whole recording under the header that it had after some seconds."""
    early, whole = (encoded(part, 8000, kind, subtype) for part in (TONE[: 8000 * seconds], TONE))
    samples = len(encoded(TONE, 8000, "RAW", subtype))
    return early[: len(whole) - samples] + whole[-samples:]


@pytest.mark.parametrize("seconds", [0, 1])
@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW", "ALAW"])
@pytest.mark.parametrize("kind", ["WAV", "WAVEX", "RF64", "AIFF", "AU"])
def test_a_recording_that_was_never_closed_is_read_to_its_end(saved, kind, subtype, seconds):
    path = saved("call", left_open(kind, subtype, seconds))
    assert_sounds_like(load(path, 8000), TONE)
    assert header(path).duration == SECONDS


def test_other_chunks_are_not_sound_and_hide_none():
    junk, notes = b"JUNK\0\x10\0\0" + bytes(4096), b"note\0\x10\0\0" + b"data" * 1024
    unclosed = left_open("WAV", "PCM_16", 0)
    assert_sounds_like(load(unclosed[:36] + junk + unclosed[36:], 8000), TONE)
    for trailer in (notes, b"LIST\0\x10\0\0INFO", b"TAG" + bytes(125)):
        assert len(load(encoded(TONE, 8000) + trailer, 8000)) == len(TONE)


def test_mp3_without_a_stated_length_is_read_to_its_end():
    # The first frames are the largest, so a guess from the bit rate falls short.
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 8000)
    data = encoded(np.concatenate([noise, 0 * TONE]), 8000, "MP3", "MPEG_LAYER_III")
    assert len(load(data.replace(b"Xing", b"none"), 8000)) >= 32000


@pytest.mark.parametrize("has_pyav", [True, False])
def test_a_segment_far_into_an_mp3(monkeypatch, has_pyav):
    monkeypatch.setattr("brogue.audio.mp3.FAR_SECONDS", 1)
    monkeypatch.setattr("brogue.audio.mp3.find_spec", lambda _: has_pyav)
    assert_sounds_like(load(recording("a.mp3"), 8000, start=2, end=2.5), TONE[16000:20000])


def test_only_video_containers_need_the_extra(monkeypatch):
    mp3, m4a = recording("tagged.mp3"), recording("a.m4a")
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delitem(sys.modules, "brogue.audio.ffmpeg", raising=False)
    assert_sounds_like(load(mp3, 8000), TONE)
    with pytest.raises(BrogueError, match=r"M4A.*\[ffmpeg\] extra"):
        load(m4a, 8000)


def test_flac_behind_an_id3_tag(saved):
    data = b"ID3\4\0\0\0\0\0\x20" + bytes(32) + recording("a.flac")
    for source in (data, saved("a.flac", data)):
        assert_sounds_like(load(source, 8000), TONE)


@pytest.mark.parametrize("name", ["call.ulaw", "call.mp3", "écoute 1"])
def test_a_header_overrules_the_name_and_the_given_rate(saved, name):
    assert_sounds_like(load(saved(name, recording("a.flac")), 8000, sample_rate=44100), TONE)


@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_wav_from_a_pipe_has_no_length(saved, length):
    data = bytearray(recording("PCM_16.wav"))
    data[4:8] = data[40:44] = length.to_bytes(4, "little")
    assert_sounds_like(load(Pipe(data), 8000), TONE)
    assert header(saved("piped.wav", data)).duration == SECONDS


@pytest.mark.parametrize(
    ("muxer", "codec", "options"),
    [("webm", "libopus", {"live": "1"}), ("mp3", "libmp3lame", {"write_xing": "0"})],
)
def test_a_live_recording_has_no_length(saved, muxer, codec, options):
    path = saved("live", muxed(muxer, codec, **options))
    assert (
        header(path).duration == len(load(path, 48000)) / 48000 == pytest.approx(SECONDS, abs=0.1)
    )
    assert_refused(path, "limit of 2 s", max_seconds=2)


@pytest.mark.parametrize("name", ["a.m4a", "a.webm", "tagged.mp3"])
def test_tags_that_are_not_utf_8_do_no_harm(name):
    data = recording(name)
    assert b"Lavf" in data
    tagged = data.replace(b"Lavf", b"L\xe9\xfff", 1)
    np.testing.assert_array_equal(load(tagged, 8000), load(data, 8000))


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_path_may_be_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, encoded(TONE[:800], 8000))
    os.close(writer)
    assert_sounds_like(load(f"/dev/fd/{reader}", 8000), TONE[:800])
    os.close(reader)


def test_channels_are_found_or_chosen(saved):
    path = saved("call.wav", encoded(np.stack([TONE, 0 * TONE], 1), 8000))
    assert_sounds_like(load(path, 8000), TONE)
    assert_sounds_like(load(path, 8000, channel=1), TONE)
    assert not load(path, 8000, channel=2).any()
    assert_refused(path, "no channel 0", channel=0)
    assert_refused(path, "no channel 3", channel=3)


def test_channels_in_opposite_phase_do_not_vanish(saved):
    path = saved("call.wav", encoded(np.stack([TONE, -TONE], 1), 8000))
    assert_sounds_like(load(path, 8000), TONE)


def test_a_file_with_no_samples_is_an_empty_array(saved):
    assert load(saved("none.wav", encoded(TONE[:0], 44100)), 8000).shape == (0,)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"four one five", "not audio"),
        (b"#EXTM3U\n#EXTINF:3,\nPCM_16.wav\n", "not audio"),
        (b"ffconcat version 1.0\nfile PCM_16.wav\n", "not audio"),
        (encoded(TONE, 8000)[:30], "truncated"),
        (encoded(TONE, 8000)[:44], "truncated"),
        (encoded(TONE, 1), "sample rate is 1"),
        (encoded(np.array([0, np.nan]), 8000, subtype="FLOAT"), "NaN"),
        (encoded(np.array([0, -np.inf]), 8000, subtype="FLOAT"), "infinite"),
        (encoded(TONE * 32768, 8000, subtype="FLOAT"), "32768"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(saved, data, cause):
    saved("PCM_16.wav")
    assert_refused(saved("bad.m4a", data), cause)


def test_damaged_mp3_inside_wav_prints_nothing():
    data = muxed("wav", "libmp3lame")
    assert len(load(data, 8000)) >= len(TONE)
    with suppress(BrogueError):
        load(data[:3000] + bytes(range(256)) * 8 + data[5048:], 8000)


def test_a_wrong_path_or_stream_is_refused(saved, tmp_path):
    assert_refused(tmp_path / "missing.wav", "No such file")
    assert_refused(tmp_path, "check the path")
    with saved("a.flac").open() as text, pytest.raises(BrogueError, match="'rb'"):
        load(text, 8000)


@pytest.mark.parametrize(("start", "end"), [(-1, None), (4, None), (2, 1), (np.nan, 1)])
def test_times_outside_the_file_are_refused(saved, start, end):
    assert_refused(saved("a.flac"), "check the times", start=start, end=end)


def test_the_limit_is_on_what_is_loaded_and_comes_before_decoding(saved):
    assert_refused(saved("cut.flac", recording("a.flac")[:200]), "limit of 2 s", max_seconds=2)
    assert len(load(saved("a.flac"), 8000, start=1, max_seconds=2)) == 16000


def test_a_long_file_is_converted_in_blocks(tmp_path):
    soundfile.write(tmp_path / "long.wav", np.ones((120 * 48000, 2), np.int16), 48000)
    tracemalloc.start()
    samples = load(tmp_path / "long.wav", 8000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * samples.nbytes  # all of it decoded would be 12 times


def test_reading_wav_does_not_import_pyav(saved):
    code = "import sys, brogue.audio as a; a.load(sys.argv[1], 8000); sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, saved("ULAW.wav")], check=True)


@pytest.mark.filterwarnings("error")
@settings(
    derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.binary() | st.sampled_from(FORMATS).map(recording).flatmap(damaged))
def test_any_bytes_give_samples_or_an_error(saved, data):
    for source in (io.BytesIO(data), saved("upload", data)):
        with suppress(BrogueError):
            assert np.all(np.abs(load(source, 8000)) <= 1)
