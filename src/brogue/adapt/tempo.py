"""Follow a speaker's rate of speech.

The acoustic scale weighs frames against words. Slow speech has more frames for each word, so at
the usual scale it outvotes the language model, and long sounds are heard as several words.
"""

from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.durations import Durations
from brogue.model import Model
from brogue.train.estimate.alignment import Alignment

LIMITS = (0.8, 1.8)
PRIOR_VISITS = 100  # that last as long as the model expects


def paced(model: Model, alignment: Alignment) -> Model:
    """With longer states, and frames that count for less, by as much as this speech is slower."""
    if model.tree_statistics is None:  # whole words have their scale and durations tuned together
        return model
    states, frames = alignment.visits.values, alignment.frames
    is_speech = model.tree.owners[:, 0] > 0
    expected, heard = np.exp(model.durations.leave[:, -1]), is_speech[states]
    prior = PRIOR_VISITS * expected[is_speech].mean()
    ratio = (frames[heard].sum() + prior) / (expected[states[heard]].sum() + prior)
    slowness = float(np.clip(ratio, *LIMITS))
    lengths = np.where(is_speech, 1 + np.maximum(expected * slowness - 1, 0.05), expected)
    options = model.decoder_options
    return replace(
        model,
        durations=Durations.from_chances(1 / lengths[:, None]),
        decoder_options=replace(options, acoustic_scale=options.acoustic_scale / slowness),
    )
