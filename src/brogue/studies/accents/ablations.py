"""The universal model without one part of the method."""

from collections.abc import Callable
from dataclasses import replace

from brogue.model import Model
from brogue.studies.accents.systems import for_one_accent
from brogue.train.digits import Settings

MCE, CONTEXTS, KNOWN_LENGTH = "string error training", "cross-word contexts", "known length"
DURATIONS = "duration penalties"
QUICK = (MCE, DURATIONS, KNOWN_LENGTH)  # these need no further training

_CHANGES: dict[str, Callable[[Settings], Settings]] = {
    MCE: lambda usual: replace(usual, epochs=0),
    "held-out stopping and smoothing": lambda usual: replace(usual, held_out=0),
    CONTEXTS: lambda usual: replace(usual, context_examples=None),
    "doubled Gaussians": for_one_accent,
    "cepstral mean subtraction": lambda usual: replace(usual, subtracts_mean=False),
}
ALL = (*_CHANGES, DURATIONS, KNOWN_LENGTH)


def ablated(part: str, settings: Settings, train: Callable[[Settings], Model]) -> Model:
    """Known length belongs to the grammar, so the model without it is the whole one."""
    model = train(_CHANGES[part](settings) if part in _CHANGES else settings)
    if part == DURATIONS:
        return replace(model, decoder_options=replace(model.decoder_options, duration_scale=0.0))
    return model
