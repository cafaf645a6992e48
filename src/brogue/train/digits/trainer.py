"""From transcribed recordings to a digit model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from brogue.corpus import Utterance
from brogue.errors import BrogueError, some
from brogue.estimate.shard import prepare, realign, split_corpus, unaligned
from brogue.features.lpc import CEPSTRA, LpcCepstra, speech_weights
from brogue.model import Model
from brogue.parallel import total
from brogue.train.checks import check_sample_rate, corpus_facts, report_unaligned
from brogue.train.digits.likelihood import train_by_likelihood
from brogue.train.digits.settings import Settings
from brogue.train.digits.string_error import train_by_string_error
from brogue.workspace import Workspace, identity

KIND = "head-body-tail word models"
MOST_WORDS = 100
LEAST_EXAMPLES = 3
MEAN_UTTERANCES = 400  # plenty to estimate twelve numbers from


def train_digits(
    utterances: Sequence[Utterance],
    workspace: Workspace,
    *,
    sample_rate: int = 8000,
    settings: Settings | None = None,
) -> Model:
    """Train a model for the words of the transcripts, carrying on from `workspace`'s steps."""
    check_vocabulary(utterances)
    front_end = fit_front_end(utterances, sample_rate, workspace)
    return train_stages(utterances, front_end, settings or Settings(), workspace)[-1]


def train_stages(
    utterances: Sequence[Utterance], front_end: LpcCepstra, settings: Settings, workspace: Workspace
) -> tuple[Model, Model]:
    """The model after maximum likelihood training, and after string error training too."""
    corpus = prepare(utterances, front_end, workspace)
    steps = workspace.inside(identity(utterances), front_end, replace(settings, epochs=0))
    likeliest = train_by_likelihood(corpus, front_end, settings, steps)
    report_unaligned(steps.step("unaligned", lambda: unaligned(realign(likeliest, corpus))))
    likeliest = replace(likeliest, about={"kind": KIND, **corpus_facts(utterances)})
    epochs = settings.epochs
    return likeliest, train_by_string_error(likeliest, corpus, epochs, steps.inside(epochs))


def rare_words(utterances: Sequence[Utterance]) -> set[str]:
    """The words that are said too seldom to train."""
    counts = Counter(word for utterance in utterances for word in utterance.words)
    return {word for word, count in counts.items() if count < LEAST_EXAMPLES}


def check_vocabulary(utterances: Sequence[Utterance]) -> None:
    vocabulary = {word for utterance in utterances for word in utterance.words}
    if not vocabulary:
        raise BrogueError("the transcripts hold no words: give speech with its text")
    if len(vocabulary) > MOST_WORDS:
        raise BrogueError(
            f"the transcripts hold {len(vocabulary)} different words, and whole-word models suit "
            f"at most {MOST_WORDS}: use `brogue train phones`"
        )
    if rare := rare_words(utterances):
        first = next(one.origin for one in utterances if rare.intersection(one.words))
        raise BrogueError(
            f"too little data for {some(sorted(rare))} (first at {first}): record each word at "
            f"least {LEAST_EXAMPLES} times, or correct the transcripts"
        )


def fit_front_end(
    utterances: Sequence[Utterance], sample_rate: int, workspace: Workspace
) -> LpcCepstra:
    """A front end that knows the usual cepstral mean of this speech."""
    check_sample_rate(sample_rate)
    spoken = [utterance for utterance in utterances if utterance.words]
    sample = spoken[:: len(spoken) // MEAN_UTTERANCES + 1]
    front_end = LpcCepstra(sample_rate)
    summing = partial(total, partial(_speech_sums, front_end), split_corpus(sample))
    sums = workspace.inside(identity(sample), front_end).step("mean", summing)
    return replace(front_end, usual_mean=tuple((sums[:-1] / max(sums[-1], 1)).tolist()))


def _speech_sums(front_end: LpcCepstra, part: list[Utterance]) -> np.ndarray:
    """The sum of the cepstra of speech frames, and then how many there are."""
    static = np.concatenate([front_end.static(one.samples(front_end.sample_rate)) for one in part])
    weights = speech_weights(static).astype(np.float64)
    return np.append(weights @ static[:, :CEPSTRA], weights.sum())
