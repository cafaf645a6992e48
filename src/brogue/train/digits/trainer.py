"""From transcribed recordings to a digit model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from brogue.acoustic.features.lpc import LpcCepstra
from brogue.corpus import Utterance, hold_out, vocabulary_of
from brogue.errors import BrogueError, some
from brogue.model import Model
from brogue.train.checks import check_has_words, corpus_facts
from brogue.train.digits.front_end import fit_front_end
from brogue.train.digits.likelihood import train_by_likelihood
from brogue.train.digits.mce import train_by_mce
from brogue.train.digits.settings import Settings
from brogue.train.estimate.shard import Shard, prepare, split_corpus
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
    return train_with(utterances, front_end, settings, workspace)


def train_with(
    utterances: Sequence[Utterance], front_end: LpcCepstra, settings: Settings, workspace: Workspace
) -> Model:
    """Maximum likelihood and then MCE, for a front end that has been fitted."""
    unprojected = prepare(utterances, front_end, workspace)
    # Models that differ only in their later stages share the earlier ones.
    early = replace(settings, context_examples=None, epochs=0, held_out=0, sigmoid_slope=0, step=0)
    steps = workspace.inside(identity(utterances), front_end, early)
    before_mce, corpus = train_by_likelihood(unprojected, front_end, settings, steps)
    before_mce = replace(before_mce, about={"kind": KIND, **corpus_facts(utterances)})
    taught, held_out = divided(corpus, utterances, settings.held_out)
    return train_by_mce(before_mce, taught, held_out, settings, steps.inside(settings))


def divided(
    corpus: Sequence[Shard], utterances: Sequence[Utterance], share: float
) -> tuple[list[Shard], list[Shard]]:
    """The shards without the held-out speakers, and those that have any with them alone."""
    held = set(hold_out(utterances, share)[1])
    taught, held_out = [], []
    for shard, part in zip(corpus, split_corpus(utterances), strict=True):
        rows = frozenset(range(len(part)))
        own = {row for row in rows if part[row] in held} - shard.left_out
        taught.append(replace(shard, left_out=shard.left_out | own))
        held_out += [replace(shard, left_out=rows - own)] if own else []
    return taught, held_out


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
