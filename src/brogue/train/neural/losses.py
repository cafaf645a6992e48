"""What the networks are trained to do. Each loss is a sum over frames."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from brogue.lexicon import Lexicon
from brogue.train.neural.batch import Batch
from brogue.train.neural.examples import Example

TEMPERATURE = 2.0
# A frame is speech if a phone is heard from this many frames before it to this many after.
SPEECH_REACH = (1, 2)

type Targets = Mapping[str, list[int]]  # each word's phones, as numbers of outputs


def targets_of(lexicon: Lexicon) -> Targets:
    """First pronunciations, whatever the accent: the network learns to hear through it."""
    outputs = {phone: number for number, phone in enumerate(lexicon.phones)}
    return {
        word: [outputs[one] for one in ways[0].phones] for word, ways in lexicon.entries.items()
    }


class PhoneLoss:
    """Connectionist temporal classification (CTC). Clips without a transcript cost nothing."""

    def __init__(self, examples: Sequence[Example], batch: Batch, targets: Targets) -> None:
        said = {
            number: [phone for word in example.words for phone in targets[word]]
            for number, example in enumerate(examples)
            if example.words is not None
        }
        device = batch.times.device
        phones = [phone for target in said.values() for phone in target]
        self._phones = torch.tensor(phones, dtype=torch.long, device=device)
        self._phone_counts = [len(target) for target in said.values()]
        self._lengths = batch.lengths[list(said)].tolist()
        times = torch.arange(max(self._lengths, default=0), device=device)
        # A column for each clip. Past the clip's end it may hold any frames.
        self._rows = (times[:, None] + batch.offsets[[*said]]) % len(batch.times)

    def __call__(self, scores: Tensor) -> Tensor:
        if not self._lengths:
            return 0 * scores.sum()
        sizes, blank = (self._lengths, self._phone_counts), scores.shape[1] - 1
        return functional.ctc_loss(scores[self._rows], self._phones, *sizes, blank, "sum", True)  # type: ignore[arg-type]


def divergence(scores: Tensor, taught: Tensor) -> Tensor:
    """Softened, so that the teacher's second guesses count too."""
    ours, theirs = ((one / TEMPERATURE).log_softmax(-1) for one in (scores, taught))
    return TEMPERATURE * functional.kl_div(ours, theirs, reduction="sum", log_target=True)


def hidden_error(predicted: Tensor, taught: Tensor) -> Tensor:
    """As a share of each unit's variance, since a few of Whisper's are far louder than the rest."""
    spread, mean = torch.std_mean(taught, dim=0)
    standard = (taught - mean) / (spread + 1e-3)
    return functional.mse_loss(predicted.float(), standard, reduction="sum") / taught.shape[1]


def detection_loss(speech: Tensor, taught: Tensor) -> Tensor:
    """Of logits that each frame is speech, against the teacher's scores."""
    phones = functional.pad(1 - taught[:, -1].exp(), SPEECH_REACH)
    is_speech = phones.unfold(0, sum(SPEECH_REACH) + 1, 1).amax(1)
    return functional.binary_cross_entropy_with_logits(speech, is_speech, reduction="sum")
