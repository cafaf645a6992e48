"""Other speech, so that a model of a few words can tell when it is hearing none of them."""

from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.model import Model

BACKGROUND = "<speech>"
# A word's state spends all its weight on one sound. This one must compete on about this many.
SOUNDS = 320


def with_background(model: Model, speech: Mixtures) -> Model:
    """Add a mixture of all speech, as a state that no word uses.

    No path can enter it, but confidence falls wherever it fits a frame better than the path does.
    """
    state = model.tree.state_count
    # What sounds like silence must stay silence's, or a quiet line would count as speech.
    spoken = model.mixtures.score(speech.means).argmax(axis=1) > 0
    background = Mixtures(
        np.array([0, spoken.sum()]),
        SOUNDS * speech.weights[spoken],
        speech.means[spoken],
        speech.variances[spoken],
    )
    return replace(
        model,
        tree=ContextTree({**model.tree.roots, BACKGROUND: (state,)}),
        durations=model.durations.select(np.append(np.arange(state), 0)),
        scorer=Mixtures.joined([model.mixtures, background]),
    )
