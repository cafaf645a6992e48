"""Adapt a neural model to new callers. This needs the `neural` extra."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.network import Network
from brogue.corpus import Utterance, vocabulary_of
from brogue.model import Model
from brogue.train.augment import Telephone
from brogue.train.neural.encoder import Encoder, move_toward
from brogue.train.neural.examples import Examples, Source
from brogue.train.neural.export import restore, with_vectors
from brogue.train.neural.fit import DEVICE, Schedule, fit
from brogue.train.neural.learners import EncoderLearner
from brogue.train.neural.trainer import check_lengths
from brogue.train.workspace import Workspace, identity

EPOCHS = 3
BATCH_SECONDS = 25
STEPS = (10, 400)
RATE = 5e-4
SHARES = {"fine-tuned, half strength": 0.5, "fine-tuned": 1.0}
# The recordings already came down the line that matters, so they are only lightly varied.
VARIATION = Telephone(
    child_share=0, reverberant_share=0.05, filtered_share=0.3, noisy_share=0.3, gsm_share=0.1
)


def fine_tuned(
    model: Model, utterances: Sequence[Utterance], workspace: Workspace
) -> Iterator[tuple[str, Model]]:
    """Named candidates on the way from the model to its fine-tuned form, nearest first."""
    assert isinstance(model.scorer, Network)
    check_lengths(utterances)
    original, tuned = restore(model.scorer), restore(model.scorer)
    _train(tuned, model, utterances, workspace)
    for name, share in SHARES.items():
        mixed = copy.deepcopy(original)
        move_toward(mixed, tuned, share)
        yield name, replace(model, scorer=with_vectors(model.scorer, mixed))


def _train(
    encoder: Encoder, model: Model, utterances: Sequence[Utterance], workspace: Workspace
) -> None:
    """Train the biases and gains alone.

    They are a few parts in a thousand of the network, too few to forget other accents with,
    and they are stored in full precision, where a small change to an int8 weight would be lost.
    """
    for weight in encoder.parameters():
        weight.requires_grad = weight.ndim == 1
    lexicon = model.lexicon.resolved(vocabulary_of(utterances))
    seconds = sum(utterance.duration for utterance in utterances)
    steps = int(np.clip(EPOCHS * seconds / BATCH_SECONDS, *STEPS))
    checkpoint = workspace.inside(identity(utterances), model).folder / "checkpoint"
    examples = Examples([Source(utterances, 1)], VARIATION, workspace)
    learner = EncoderLearner(encoder.to(DEVICE), RATE, RATE)
    fit([learner], examples, lexicon, Schedule(steps, RATE, RATE, BATCH_SECONDS), checkpoint)
    encoder.cpu()
