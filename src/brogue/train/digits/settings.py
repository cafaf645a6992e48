"""What may differ between one digit model and another."""

from dataclasses import dataclass

from brogue.search import DecoderOptions
from brogue.util.storage import storable

DECODER_OPTIONS = DecoderOptions(duration_scale=0.15, word_cost=6.0, beam=18.0)


@storable("Settings")
@dataclass(frozen=True)
class Settings:
    """The defaults make a universal model: twice one accent's Gaussians in heads and tails."""

    body_gaussians: int = 16  # in a state, at most
    edge_gaussians: int = 16  # the same for heads and tails
    frames_per_gaussian: int = 50  # at least, beyond a state's first four
    context_examples: int | None = 20  # that a cross-word context needs to get states of its own
    epochs: int = 6  # of MCE training, at most
    held_out: float = 0.15  # the share of the speakers who judge MCE training, and do not steer it
    sigmoid_slope: float = 0.12  # of the sigmoid that smooths an error, for each unit of cost
    step: float = 30.0  # the length of MCE's first step; it falls evenly to nothing
    # Training silence by MCE too, as the paper does, mends more errors. But steady noise
    # then looks like speech, so a silent caller never times out.
    trains_silence: bool = False
    perceptual: bool = False  # projected PLP cepstra in place of the paper's LPC cepstra
    verifies: bool = True  # the transcripts. Right ones that fit badly are lost with the wrong.
    subtracts_mean: bool = True  # of the cepstra
    stride: int = 1  # steps of 10 ms between frames
    states: tuple[int, int, int] = (3, 4, 3)  # in a head, a body and a tail
    decoder_options: DecoderOptions = DECODER_OPTIONS
