"""What the network is trained to do."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from brogue.lexicon import Lexicon
from brogue.train.neural.examples import Example


class PhoneLoss:
    """Connectionist temporal classification of each word's first pronunciation.

    An accented word keeps its dictionary phones, so the network learns to hear through accents.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._outputs = {phone: number for number, phone in enumerate(lexicon.phones)}

    def __call__(self, scores: Sequence[Tensor], batch: list[Example]) -> Tensor:
        targets = [self._target(example.words) for example in batch]
        return functional.ctc_loss(
            pad_sequence(list(scores)),
            torch.tensor([phone for target in targets for phone in target], dtype=torch.long),
            torch.tensor([len(clip) for clip in scores]),
            torch.tensor([len(target) for target in targets]),
            blank=len(self._outputs),
            reduction="sum",
            zero_infinity=True,
        )

    def _target(self, words: Sequence[str]) -> list[int]:
        spoken = (self._lexicon.pronunciations(word)[0] for word in words)
        return [self._outputs[phone] for way in spoken for phone in way.phones]
