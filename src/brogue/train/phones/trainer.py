"""From transcribed recordings to a polyphone model."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import some
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.checks import check_has_words, check_sample_rate, corpus_facts
from brogue.train.estimate.smoothing import smoothed
from brogue.train.phones.front_end import corpus_rate, fit_normalisation, store_statics
from brogue.train.phones.monophones import flat_start, train_monophones
from brogue.train.phones.sat import train_sat
from brogue.train.phones.settings import DECODER_OPTIONS, Settings
from brogue.train.phones.stage import Stage
from brogue.train.phones.tying import count_contexts, tie_states
from brogue.train.workspace import Workspace, identity
from brogue.util.parallel.blas import one_blas_thread

FIRST_MINUTES = 70  # for the models that only align the corpus for the last one
FIRST_GAUSSIANS = 4
RARE_PHONE_FRAMES = 100
LONG_SECONDS = 60  # a flat start spreads the words evenly, which says little of a longer recording

log = logging.getLogger(__name__)


def train_phones(
    utterances: Sequence[Utterance],
    workspace: Workspace,
    *,
    lexicon: Lexicon | None = None,
    sample_rate: int | None = None,
    settings: Settings | None = None,
) -> Model:
    """Train a model, carrying on from `workspace`'s steps. The lexicon defaults to English."""
    lexicon, settings = lexicon or Lexicon(english=True), settings or Settings()
    check_has_words(utterances)
    pronounced = lexicon.resolved(vocabulary_of(utterances))
    # In this order, any first few minutes are a fair sample of the corpus.
    utterances = sorted(utterances, key=lambda utterance: zlib.crc32(ascii(utterance.id).encode()))
    rate = corpus_rate(utterances) if sample_rate is None else sample_rate
    check_sample_rate(rate)
    _warn_of_long_recordings(utterances)

    steps = workspace.inside(identity(utterances), rate, settings.vtln)
    with one_blas_thread:
        front_end = steps.step("front-end", partial(fit_normalisation, utterances, rate, settings))
        stage = flat_start(front_end, pronounced, store_statics(utterances, front_end, workspace))
        speakers = [utterance.speaker for utterance in utterances]
        stage = _train_stages(stage, speakers, settings, steps.inside(pronounced))
    _report_shortfalls(stage, settings)
    about = {"kind": "tied polyphone states", **corpus_facts(utterances)}
    return replace(stage.model, decoder_options=DECODER_OPTIONS, about=about)


def _train_stages(
    stage: Stage, speakers: Sequence[str], settings: Settings, steps: Workspace
) -> Stage:
    small = Settings(gaussians=FIRST_GAUSSIANS)
    first = stage.sample(FIRST_MINUTES).then(steps, "monophones", train_monophones)
    first = first.then(steps, "first tree", partial(_first_tree, small))
    stage = replace(stage, model=first.model).verified(steps)
    steps = steps.inside(settings.lda, settings.mllt, settings.polyphones)
    stage = stage.then(steps, "contexts", partial(count_contexts, settings=settings))
    steps = steps.inside(settings.states, settings.gaussians)
    stage = stage.then(steps, "tree", lambda untied: tie_states(untied, settings).reestimated(6))
    stage = stage.then(steps, "mixtures", lambda tied: tied.realigned().reestimated(3))
    sat = steps.step("sat", partial(train_sat, stage, speakers)) if settings.sat else None

    def finished(mixtures: Mixtures) -> Mixtures:
        return smoothed(mixtures, stage.occupancy) if settings.smoothing else mixtures

    return stage.with_model(
        scorer=finished(stage.model.mixtures), speaker_adaptive=sat and finished(sat)
    )


def _first_tree(settings: Settings, stage: Stage) -> Stage:
    tied = tie_states(count_contexts(stage, settings), settings)
    return tied.reestimated(3).realigned().reestimated(2)


def _warn_of_long_recordings(utterances: Sequence[Utterance]) -> None:
    seconds = np.array([utterance.duration for utterance in utterances])
    if seconds[seconds > LONG_SECONDS].sum() > seconds.sum() / 2:
        log.warning(
            "Most of the audio is in recordings of over %d s, which train badly: list each "
            "sentence with its own start and end, as `brogue align` can find them",
            LONG_SECONDS,
        )


def _report_shortfalls(stage: Stage, settings: Settings) -> None:
    tree = stage.model.tree
    frames = np.bincount(tree.owners[:, 0], stage.occupancy)
    if rare := [tree.units[unit] for unit in np.flatnonzero(frames < RARE_PHONE_FRAMES) if unit]:
        log.warning("Words will be misheard if they hold these rare phones: %s", some(rare, 40))
    if settings.states not in (None, tree.state_count):
        log.warning("These phones and this data make %d tied states", tree.state_count)
