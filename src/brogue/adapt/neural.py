"""Adapt a neural model to new callers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.network import Network
from brogue.corpus import Utterance
from brogue.errors import needs_extra
from brogue.model import Model
from brogue.train.augment import Telephone
from brogue.workspace import Workspace, identity

EPOCHS = 6
STEPS = (10, 300)
RATE = 2e-4
# The recordings already came down the line that matters, so they are only lightly varied.
VARIATION = Telephone(
    child_share=0, reverberant_share=0.05, filtered_share=0.3, noisy_share=0.3, gsm_share=0.1
)


def fine_tuned(model: Model, utterances: Sequence[Utterance], workspace: Workspace) -> Model:
    """Train the biases and gains alone.

    They are a few parts in a thousand of the network, too few to forget other accents with,
    and they are stored in full precision, where a small change to an int8 weight would be lost.
    """
    with needs_extra("neural", "adapting a neural model"):
        from brogue.train.neural.examples import Examples, Source
        from brogue.train.neural.export import restore
        from brogue.train.neural.fit import Schedule, fit
        from brogue.train.neural.losses import PhoneLoss
        from brogue.train.neural.topology import neural_model
        from brogue.train.neural.trainer import check_lengths
    assert isinstance(model.scorer, Network)
    check_lengths(utterances)
    encoder = restore(model.scorer)
    for weight in encoder.parameters():
        weight.requires_grad = weight.ndim == 1
    loss = PhoneLoss(model.lexicon.resolved(word for one in utterances for word in one.words))
    seconds = sum(utterance.duration for utterance in utterances)
    steps = int(np.clip(EPOCHS * seconds / Schedule.batch_seconds, *STEPS))
    checkpoint = workspace.inside(identity(utterances), model).folder / "checkpoint"
    examples = Examples([Source(utterances, 1)], VARIATION, workspace)
    encoder = fit(encoder, examples, loss, Schedule(steps, RATE, RATE), checkpoint)
    return replace(model, scorer=neural_model(encoder, model.lexicon).scorer)
