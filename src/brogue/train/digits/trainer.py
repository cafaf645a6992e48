"""From transcribed recordings to a digit model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from brogue.acoustic.features.lpc import LpcCepstra
from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.model import Model
from brogue.train.checks import check_has_words, corpus_facts
from brogue.train.digits.front_end import fit_front_end
from brogue.train.digits.likelihood import train_by_likelihood
from brogue.train.digits.mce import train_by_mce
from brogue.train.digits.settings import Settings
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import Workspace, identity

KIND = "head-body-tail word models"
MAX_WORDS = 100
MIN_EXAMPLES = 3


def train_digits(
    utterances: Sequence[Utterance],
    workspace: Workspace,
    *,
    sample_rate: int = 8000,
    settings: Settings | None = None,
) -> Model:
    """Train a model for the words of the transcripts, carrying on from `workspace`'s steps."""
    check_vocabulary(utterances)
    settings = settings or Settings()
    front_end = fit_front_end(utterances, sample_rate, settings, workspace)
    return train_stages(utterances, front_end, settings, workspace)[-1]


def train_stages(
    utterances: Sequence[Utterance], front_end: LpcCepstra, settings: Settings, workspace: Workspace
) -> tuple[Model, Model]:
    """The model after maximum likelihood training, and after MCE training too."""
    unprojected = prepare(utterances, front_end, workspace)
    steps = workspace.inside(identity(utterances), front_end, replace(settings, epochs=0))
    before_mce, corpus = train_by_likelihood(unprojected, front_end, settings, steps)
    before_mce = replace(before_mce, about={"kind": KIND, **corpus_facts(utterances)})
    return before_mce, train_by_mce(before_mce, corpus, settings, steps.inside(settings))


def _rare_words(utterances: Sequence[Utterance]) -> set[str]:
    """The words that are said too seldom to train."""
    counts = Counter(word for utterance in utterances for word in utterance.words)
    return {word for word, count in counts.items() if count < MIN_EXAMPLES}


def without_rare_words(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Leave out the utterances that hold a rare word, until no word is rare."""
    while rare := _rare_words(utterances):
        utterances = [utterance for utterance in utterances if rare.isdisjoint(utterance.words)]
    return list(utterances)


def check_vocabulary(utterances: Sequence[Utterance]) -> None:
    check_has_words(utterances)
    vocabulary = vocabulary_of(utterances)
    if len(vocabulary) > MAX_WORDS:
        raise BrogueError(
            f"the transcripts hold {len(vocabulary)} different words, and whole-word models suit "
            f"at most {MAX_WORDS}: use `brogue train phones`"
        )
    if rare := _rare_words(utterances):
        first = next(one.origin for one in utterances if rare.intersection(one.words))
        raise BrogueError(
            f"too little data for {some(sorted(rare))} (first at {first}): record each word at "
            f"least {MIN_EXAMPLES} times, or correct the transcripts"
        )
