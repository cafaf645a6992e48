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
        return self.costs(scores, [example.words for example in batch]).sum()

    def costs(self, scores: Sequence[Tensor], transcripts: Sequence[Sequence[str]]) -> Tensor:
        targets = [
            [
                self._outputs[p]
                for word in words
                for p in self._lexicon.pronunciations(word)[0].phones
            ]
            for words in transcripts
        ]
        return functional.ctc_loss(
            pad_sequence(list(scores)),
            torch.tensor([phone for target in targets for phone in target], dtype=torch.long),
            [len(clip) for clip in scores],
            [len(target) for target in targets],
            blank=len(self._outputs),
            reduction="none",
            zero_infinity=True,
        )
