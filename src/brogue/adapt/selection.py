"""Adapt, and keep the result only if speakers that it never heard are better recognized."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from brogue.acoustic.network import Network
from brogue.adapt.methods import METHODS, Adapter, Candidates
from brogue.adapt.pseudo_labels import pseudo_labelled
from brogue.adapt.validation import Validator, unigram
from brogue.corpus import Utterance, hold_out
from brogue.errors import BrogueError, needs_extra
from brogue.evaluation.metrics import Errors
from brogue.language.automaton import WordAutomaton
from brogue.language.grammar import load_grammar
from brogue.language.ngram import read_arpa
from brogue.lexicon import Lexicon
from brogue.model import Model, load_model
from brogue.train.calibrate import recalibration
from brogue.train.checks import with_known_words
from brogue.train.estimate.shard import Shard, prepare, split_corpus
from brogue.train.estimate.verification import fitting
from brogue.train.workspace import Workspace, workspace_for
from brogue.util.files import FilePath

HELD_SHARE = 0.2
MAX_HELD_SECONDS = 400  # more would take longer to validate on than to learn from

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Adaptation:
    """Errors are those on the held-out clips, by models that had not learnt from them."""

    model: Model | None  #: None if nothing that was tried beat the original.
    before: Errors
    after: Mapping[str, Errors]  #: For each method and setting.
    held_out: Sequence[Utterance]
    left_out: Sequence[Utterance]  #: For unknown words, or words that do not fit or pass.

    @property
    def best(self) -> str:
        """Of equals, the first and simplest."""
        return _best(self.after)


def adapt(
    model: FilePath | Model,
    utterances: Sequence[Utterance],
    method: str = "auto",
    *,
    grammar: FilePath | Sequence[str] | None = None,
    lm: FilePath | None = None,
    workspace: Workspace | None = None,
) -> Adaptation:
    """Fit a model to the speakers of some clips.

    A clip without a transcript needs a `value` that the caller confirmed, or a check digit.
    Candidates are validated with `grammar` or `lm`. Given neither, `digits` serves if it covers
    the transcripts, or else a unigram of their words.
    """
    model = model if isinstance(model, Model) else load_model(model)
    _check_method(model, method)
    known = with_known_words(model.lexicon, pseudo_labelled(model, utterances, grammar))
    automaton = _automaton(model.lexicon, known, grammar, lm)
    with nullcontext(workspace) if workspace else workspace_for(None) as space:
        usable = fitting(model, known, space)
        kept, held = _split(usable)
        shards_of = partial(_part_of, known, prepare(known, model.front_end, space))
        selection = _Selection(Validator(shards_of(held), automaton), model)
        if isinstance(model.scorer, Network):
            chosen = _fine_tuned(model, kept, space, selection)
        else:
            adapter = Adapter(model, shards_of(kept), len({one.speaker for one in kept}))
            chosen = _best_gaussians(
                adapter, METHODS[method], partial(shards_of, usable), selection
            )
    ids = {utterance.id for utterance in usable}
    left_out = [utterance for utterance in utterances if utterance.id not in ids]
    adapted = _finished(chosen, selection, held) if selection.improved else None
    return Adaptation(adapted, selection.before, selection.after, held, left_out)


class _Selection:
    """The held-out errors of the original and of each candidate, and the best candidate."""

    def __init__(self, validate: Validator, original: Model) -> None:
        self._validate = validate
        self.before = self.errors(original)
        self.after: dict[str, Errors] = {}
        self.winner = original

    @property
    def least(self) -> Errors:
        return self.after[_best(self.after)]

    @property
    def improved(self) -> bool:
        return self.least.edits < self.before.edits

    def errors(self, model: Model) -> Errors:
        return sum(self._validate(model), Errors())

    def enter(self, name: str, candidate: Model) -> None:
        self.after[name] = self.errors(candidate)
        log.info("%s: %.1f%% of held-out words wrong", name, self.after[name].token_error)
        if _best(self.after) == name:
            self.winner = candidate


def _best_gaussians(
    adapter: Adapter,
    candidates: Candidates,
    everyone: Callable[[], list[Shard]],
    selection: _Selection,
) -> Model:
    """The best candidate, learnt again with the held-out speakers too if it is any good."""
    if adapter.is_sparse:
        log.info("With few speakers or sounds, the tree stays and so do the original Gaussians.")
    for name, make in candidates.items():
        selection.enter(name, make(adapter))
    if not selection.improved:
        return selection.winner
    on_all = candidates[_best(selection.after)](adapter.on(everyone()))
    return on_all if selection.errors(on_all).edits <= selection.least.edits else selection.winner


def _fine_tuned(
    model: Model, utterances: Sequence[Utterance], workspace: Workspace, selection: _Selection
) -> Model:
    """A network is too slow to tune twice, so it never learns from the held-out speakers."""
    with needs_extra("neural", "adapting a network (`--model gmm` needs nothing)"):
        from brogue.adapt.neural import fine_tuned
    for name, candidate in fine_tuned(model, utterances, workspace):
        selection.enter(name, candidate)
    return selection.winner


def _best(errors: Mapping[str, Errors]) -> str:
    return min(errors, key=lambda name: errors[name].edits)


def _check_method(model: Model, method: str) -> None:
    if method not in METHODS:
        raise BrogueError(f"there is no method {method!r}: choose from {', '.join(METHODS)}")
    if isinstance(model.scorer, Network) and method != "auto":
        raise BrogueError(f"{method} adapts Gaussians: add --model gmm, or use --method auto")


def _split(utterances: Sequence[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    if len(utterances) < 2:
        raise BrogueError("one clip leaves none to check the result on: give at least two")
    if len({utterance.speaker for utterance in utterances}) == 1:
        log.warning("There is one speaker, so the result is checked on that speaker alone.")
    seconds = sum(utterance.duration for utterance in utterances)
    return hold_out(utterances, min(HELD_SHARE, MAX_HELD_SECONDS / seconds))


def _part_of(
    utterances: Sequence[Utterance], corpus: Sequence[Shard], wanted: Sequence[Utterance]
) -> list[Shard]:
    """The corpus that was prepared from the utterances, with all but the wanted left out."""
    ids = {one.id for one in wanted}
    return [
        replace(shard, left_out=frozenset(row for row, one in enumerate(run) if one.id not in ids))
        for shard, run in zip(corpus, split_corpus(utterances), strict=True)
        if any(one.id in ids for one in run)
    ]


def _automaton(
    lexicon: Lexicon,
    utterances: Sequence[Utterance],
    grammar: FilePath | Sequence[str] | None,
    lm: FilePath | None,
) -> WordAutomaton:
    if grammar and lm:
        raise BrogueError("--lm replaces the grammar: give --grammar or --lm, not both")
    if lm:
        return read_arpa(Path(lm)).automaton(lexicon)
    if grammar:
        return load_grammar(grammar, lexicon).automaton
    with suppress(BrogueError):  # the model may know no digits
        digits = load_grammar("digits", lexicon)
        if all(digits.interpret(utterance.words) for utterance in utterances):
            return digits.automaton
    return unigram(utterance.words for utterance in utterances)


def _finished(adapted: Model, selection: _Selection, held: Sequence[Utterance]) -> Model:
    change = f"from {selection.before.token_error:.1f}% to {selection.least.token_error:.1f}%"
    note = f"{_best(selection.after)}; held-out word error {change}"
    about = {**adapted.about, "adapted by": note}
    return replace(adapted, about=about, calibration=recalibration(selection.winner, held))
