"""Adapt, and keep the result only if speakers that it never heard are better recognized."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from brogue.acoustic.network import Network
from brogue.adapt.judging import Judge, word_loop
from brogue.adapt.methods import METHODS, Adapter, Candidates
from brogue.adapt.screening import fitting, part_of, with_known_words
from brogue.corpus import Utterance, hold_out
from brogue.errors import BrogueError, needs_extra
from brogue.evaluation.metrics import Errors
from brogue.language.automaton import WordAutomaton
from brogue.language.grammar import load_grammar
from brogue.language.ngram import read_arpa
from brogue.lexicon import Lexicon
from brogue.model import Model, load_model
from brogue.train.calibrate import recalibration
from brogue.train.estimate.shard import Shard, prepare
from brogue.train.workspace import Workspace, workspace_for
from brogue.util.files import FilePath

HELD_SHARE = 0.2
MAX_HELD_SECONDS = 400  # more would take longer to judge on than to learn from

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Adaptation:
    """Errors are those on the held-out clips, by models that had not learnt from them."""

    model: Model | None  # None if nothing that was tried beat the original
    before: Errors
    after: Mapping[str, Errors]  # for each method and setting
    held_out: Sequence[Utterance]
    left_out: Sequence[Utterance]  # for unknown words, or a transcript that does not fit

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
    """Fit a model to the speakers of some transcribed clips.

    Candidates are judged with `grammar` or `lm`. Given neither, they are judged with `digits` if
    that covers the transcripts, or else with a loop of the transcripts' words.
    """
    model = model if isinstance(model, Model) else load_model(model)
    _check_method(model, method)
    known = with_known_words(model.lexicon, utterances)
    automaton = _automaton(model.lexicon, known, grammar, lm)
    with nullcontext(workspace) if workspace else workspace_for(None) as space:
        corpus = prepare(known, model.front_end, space)
        usable = fitting(model, known, corpus)
        kept, held = _split(usable)
        shards_of = partial(part_of, known, corpus)
        trials = _Trials(Judge(shards_of(held), automaton), model)
        if isinstance(model.scorer, Network):
            chosen = _fine_tuned(model, kept, space, trials)
        else:
            adapter = Adapter(model, shards_of(kept), len({one.speaker for one in kept}))
            chosen = _best_gaussians(adapter, METHODS[method], partial(shards_of, usable), trials)
    ids = {utterance.id for utterance in usable}
    left_out = [utterance for utterance in utterances if utterance.id not in ids]
    adapted = _finished(chosen, trials, held) if trials.improved else None
    return Adaptation(adapted, trials.before, trials.after, held, left_out)


class _Trials:
    """The held-out errors of the original and of each candidate, and the best candidate."""

    def __init__(self, judge: Judge, original: Model) -> None:
        self._judge = judge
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
        return sum(self._judge(model), Errors())

    def enter(self, name: str, candidate: Model) -> None:
        self.after[name] = self.errors(candidate)
        log.info("%s: %.1f%% of held-out words wrong", name, self.after[name].token_error)
        if _best(self.after) == name:
            self.winner = candidate


def _best_gaussians(
    adapter: Adapter, candidates: Candidates, everyone: Callable[[], list[Shard]], trials: _Trials
) -> Model:
    """The best candidate, learnt again with the held-out speakers too if it is any good."""
    if adapter.is_narrow:
        log.info("With few speakers or sounds, the tree stays and so do the original Gaussians.")
    for name, make in candidates.items():
        trials.enter(name, make(adapter))
    if not trials.improved:
        return trials.winner
    on_all = candidates[_best(trials.after)](adapter.on(everyone()))
    return on_all if trials.errors(on_all).edits <= trials.least.edits else trials.winner


def _fine_tuned(
    model: Model, utterances: Sequence[Utterance], workspace: Workspace, trials: _Trials
) -> Model:
    """A network is too slow to tune twice, so it never learns from the held-out speakers."""
    with needs_extra("neural", "adapting a network (`--model gmm` needs nothing)"):
        from brogue.adapt.neural import fine_tuned
    for name, candidate in fine_tuned(model, utterances, workspace):
        trials.enter(name, candidate)
    return trials.winner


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
    return word_loop(utterance.words for utterance in utterances)


def _finished(adapted: Model, trials: _Trials, held: Sequence[Utterance]) -> Model:
    change = f"from {trials.before.token_error:.1f}% to {trials.least.token_error:.1f}%"
    note = f"{_best(trials.after)}; held-out word error {change}"
    about = {**adapted.about, "adapted by": note}
    return replace(adapted, about=about, calibration=recalibration(trials.winner, held))
