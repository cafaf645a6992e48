"""A network's outputs as an HMM, so that the one graph compiler and search serve it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.features.logmel import LogMel
from brogue.acoustic.hmm.context import RIGHT, SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.tree import Branch, ContextTree, Node, Question
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.search import DecoderOptions
from brogue.train.neural.encoder import Encoder
from brogue.train.neural.export import export, export_live
from brogue.train.neural.live import LiveNetwork

DECODER_OPTIONS = DecoderOptions(
    acoustic_scale=1.0,
    duration_scale=1.0,
    silence_cost=0.1,
    beam=28.0,
    max_active=1200,
    lattice_beam=9.0,
    margins=(0.08, 0.06),
)
# A blank costs a little more inside a word than as silence, so a pause belongs to no word.
BLANK_COST = 0.04
# The network says blank when it is unsure, which would drop words.
BLANK_PENALTY = 1.5


def neural_model(encoder: Encoder, live: LiveNetwork, lexicon: Lexicon) -> Model:
    """Each phone is followed by a blank, which may be skipped unless the same phone comes next."""
    phones = lexicon.phones
    tree = _tree(phones)
    stay = np.zeros((tree.state_count, 1), np.float32)
    stay[-2:] = BLANK_COST
    blank = len(phones)
    columns = [blank, *range(len(phones)), blank, blank]
    network = export(encoder, columns, BLANK_PENALTY)
    network = replace(network, live=export_live(live, columns, BLANK_PENALTY))
    return Model(
        LogMel(), tree, Durations(stay, np.zeros_like(stay)), network, lexicon, DECODER_OPTIONS
    )


def _tree(phones: Sequence[str]) -> ContextTree:
    optional, required = len(phones) + 1, len(phones) + 2
    roots: dict[str, tuple[Node, ...]] = {SILENCE: (0,)}
    for state, phone in enumerate(phones, start=1):
        roots[phone] = (state, Branch(Question(phone, RIGHT, (phone,)), required, optional))
    return ContextTree(roots, skippable=(optional,))
