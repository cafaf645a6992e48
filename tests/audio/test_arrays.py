import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue.audio import Resampler, load
from brogue.errors import BrogueError
from tests.fixtures.recordings import sweep

TONE = sweep(8000, 0.5)
PCM = (TONE * 32768).astype(np.int16)


@pytest.mark.parametrize(
    "samples",
    [
        TONE,
        TONE.astype(np.float64),
        TONE.tolist(),
        PCM,
        PCM.astype(">i2"),
        PCM.tobytes(),
        PCM.astype(np.int32) << 16,
        (TONE * 128 + 128).astype(np.uint8),
        np.stack([PCM, PCM], 1),
    ],
    ids=range(9),
)
def test_samples_are_scaled_by_their_type(samples):
    loaded = load(samples, 8000, sample_rate=8000)
    assert loaded.dtype == np.float32
    np.testing.assert_allclose(loaded, TONE, atol=0.01)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (PCM.astype(np.float32), "32768"),
        (PCM.astype(np.int32), "int16"),
        (PCM.astype(np.int64), "int16"),
        (PCM.tolist(), "int16"),
        (np.stack([TONE, TONE]), "frames, channels"),
        (np.array([np.nan]), "NaN"),
        ([[0.0], [0.0, 0.0]], "not an array"),
        (None, "object"),
    ],
)
def test_samples_that_would_be_misread_are_refused(samples, cause):
    with pytest.raises(BrogueError, match=cause):
        load(samples, 8000, sample_rate=8000)


@pytest.mark.parametrize("rate", [None, 0, 8, -8000, 8000.5, 10**9, float("nan"), "8000"])
def test_samples_need_a_possible_rate(rate):
    with pytest.raises(BrogueError, match="rate"):
        load(TONE, 8000, sample_rate=rate)
    with pytest.raises(BrogueError, match="rate"):
        Resampler(rate, 8000)


def test_samples_may_come_paired_with_their_rate():
    assert len(load((np.zeros(16000, np.int16), 16000), 8000)) == 8000


def test_the_result_is_a_copy_within_full_scale():
    loud = np.full(100, 1.5, np.float32)
    assert load(loud, 8000, sample_rate=8000).max() == 1
    assert loud.min() == 1.5


@pytest.mark.parametrize("nothing", [b"", TONE[:0]])
def test_no_samples_give_an_empty_array(nothing):
    assert load(nothing, 8000, sample_rate=16000).shape == (0,)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from([8000, 11025, 16000, 44100]),
    st.sampled_from([8000, 16000]),
    st.sampled_from([PCM.tobytes(), PCM, TONE, np.stack([0 * TONE, TONE, TONE], 1)]),
    st.lists(st.integers(0, 4000)).map(sorted),
)
def test_any_chunking_gives_the_samples_of_the_whole(sample_rate, rate, pcm, cuts):
    live = Resampler(sample_rate, rate)
    pieces = [live.feed(pcm[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    whole = load(pcm, rate, sample_rate=sample_rate)
    assert np.array_equal(np.concatenate([*pieces, live.finish()]), whole)


def test_finished_audio_takes_no_more():
    live = Resampler(16000, 8000)
    live.finish()
    assert len(live.finish()) == 0
    with pytest.raises(BrogueError, match="finished"):
        live.feed(PCM)
