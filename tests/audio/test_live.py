import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue.audio import LiveWav, Resampler, load
from brogue.errors import BrogueError
from tests.fixtures.recordings import damaged, encoded, sweep

TONE = sweep(8000, 0.2)
WAV = encoded(TONE, 8000)
PCM = WAV[44:]


def through(live, data, step):
    pieces = [live.feed(data[at : at + step]) for at in range(0, len(data), step)]
    return b"".join([*pieces, live.finish()])


@pytest.mark.parametrize(
    ("encoding", "codes", "samples"),
    [("ulaw", b"\xff\x80\x00", [0, 32124, -32124]), ("alaw", b"\xd5\xaa\x2a", [8, 32256, -32256])],
)
def test_g711_codes_have_the_standards_values(encoding, codes, samples):
    live = Resampler(8000, 8000, encoding)
    assert live.sample_bytes == 1
    for form in (codes, np.frombuffer(codes, np.uint8)):
        assert (live.feed(form) * 32768).tolist() == samples


def test_an_unknown_encoding_is_refused():
    with pytest.raises(BrogueError, match="choose pcm16, ulaw, alaw"):
        Resampler(8000, 8000, "opus")


@pytest.mark.parametrize("step", [1, 7, 10**6])
@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("subtype", "PCM_U8 PCM_16 PCM_24 PCM_32 FLOAT ULAW ALAW".split())
def test_a_header_gives_the_rate_and_is_not_heard(subtype, channels, step):
    kind = "WAVEX" if subtype == "PCM_24" else "WAV"
    wav = encoded(np.tile(TONE[:201, None], channels), 16000, kind, subtype)
    audio = through(live := LiveWav(), wav + b"LIST\4\0\0\0INFO", step)
    heard = Resampler(live.rate, 16000, live.encoding).feed(audio)
    np.testing.assert_allclose(heard, load(wav, 16000), atol=1e-4)


@pytest.mark.parametrize("step", [3, 10**6])
@pytest.mark.parametrize(
    ("data", "audio"),
    [
        (PCM, PCM),
        (b"RI" + PCM, b"RI" + PCM),
        (WAV + WAV, PCM + PCM),
        *[(WAV[:40] + size.to_bytes(4, "little") + PCM, PCM) for size in (0, 100, 2**32 - 1)],
    ],
    ids=range(6),
)
def test_no_audio_is_lost_whatever_the_header_says(data, audio, step):
    assert through(LiveWav(), data, step) == audio


@settings(derandomize=True, max_examples=100, deadline=None)
@given(damaged(WAV), st.integers(20, 999))
def test_any_header_gives_audio_or_an_error(data, step):
    try:
        through(live := LiveWav(), data, step)
    except BrogueError:
        return
    assert live.encoding in (None, "pcm16", "ulaw", "alaw")
