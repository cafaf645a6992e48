"""Fitting the front end: the voice and usual mean first, and the projection once aligned."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND, REACH, spliced
from brogue.acoustic.features.mel import CEPSTRA
from brogue.acoustic.features.mfcc import (
    POWER,
    SPLICED,
    STATICS,
    Mfcc,
    Sound,
    speech_weights,
)
from brogue.audio import header
from brogue.corpus import Utterance, shards
from brogue.errors import BrogueError
from brogue.train.estimate.projection import Scatter, lda, mllt
from brogue.train.estimate.shard import Shard, prepare
from brogue.train.estimate.warping import fit_voice
from brogue.train.phones.settings import Settings
from brogue.train.phones.stage import ProjectedShard, Stage
from brogue.train.workspace import Workspace
from brogue.util.parallel import each, total

DIMENSION = 40
SAMPLE_UTTERANCES = 300
SAMPLE_SECONDS = (0.2, 5.0)  # the least and most of each
BATCH_SECONDS = 300
MAX_RATE = 16000


def corpus_rate(utterances: Sequence[Utterance]) -> int:
    """The rate that at least four in five of the first few recordings reach, up to 16 kHz."""
    files = {(one.audio, one.sample_rate, one.encoding) for one in utterances[:SAMPLE_UTTERANCES]}
    rates = sorted(header(*file).rate for file in files)
    return min(rates[len(rates) // 5] // FRAMES_PER_SECOND * FRAMES_PER_SECOND, MAX_RATE)


def fit_normalisation(utterances: Sequence[Utterance], rate: int, settings: Settings) -> Mfcc:
    """From the openings of the first few utterances."""
    least, most = SAMPLE_SECONDS
    spoken = [one for one in utterances if one.words and one.duration >= least]
    if not spoken:
        raise BrogueError(f"no recording with words lasts {least} s: give longer ones")
    openings = [
        replace(one, end=one.start + most, duration=most) if one.duration > most else one
        for one in spoken[:SAMPLE_UTTERANCES]
    ]
    batches = shards(openings, BATCH_SECONDS)
    front_end = Mfcc(rate)
    heard = [one for batch in each(partial(_listen, front_end), batches) for one in batch]
    usual_mean = np.mean([mean for mean, _ in heard], axis=0)
    voice = fit_voice([at_every_warp for _, at_every_warp in heard]) if settings.vtln else None
    return replace(front_end, usual_mean=tuple(usual_mean.tolist()), voice=voice)


def store_statics(
    utterances: Sequence[Utterance], front_end: Mfcc, space: Workspace
) -> list[Shard]:
    own_frame = np.eye(SPLICED, STATICS, -REACH * STATICS, np.float32)
    return prepare(utterances, replace(front_end, projection=own_frame), space)


def fit_projection(stage: Stage, settings: Settings) -> Mfcc:
    """The projection that best parts the states to which the stage's frames are aligned."""
    front_end, states = stage.front_end, stage.model.tree.state_count
    if settings.lda:
        projection = lda(total(partial(_spliced_scatter, states), stage.corpus), DIMENSION)
        front_end = replace(front_end, projection=projection.astype(np.float32))
    if settings.mllt:
        corpus = [replace(shard, front_end=front_end) for shard in stage.corpus]
        projection = front_end.projection @ mllt(total(partial(_scatter, states), corpus))
        front_end = replace(front_end, projection=projection.astype(np.float32))
    return front_end


def _listen(front_end: Mfcc, batch: list[Utterance]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each utterance, the mean cepstrum of its speech and some frames at every warp."""
    heard = []
    for utterance in batch:
        samples = utterance.samples(front_end.sample_rate)
        static = front_end.static(samples)
        mean = np.average(static[:, :CEPSTRA], 0, speech_weights(static[:, POWER]) + 1e-6)
        heard.append((mean, Sound(samples, front_end).at_every_warp()))
    return heard


def _spliced_scatter(states: int, shard: ProjectedShard) -> Scatter:
    frames = np.concatenate([spliced(rows) for rows in shard.statics])
    return Scatter.of(frames, shard.aligned.states, states, pooled=True)


def _scatter(states: int, shard: ProjectedShard) -> Scatter:
    return Scatter.of(shard.features.values, shard.aligned.states, states, pooled=False)
