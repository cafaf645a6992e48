"""Transcripts for calls that have none, where something vouches for what was recognized."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from brogue.corpus import Utterance
from brogue.errors import BrogueError, some
from brogue.model import Model
from brogue.recognition.compiling import CompiledGrammar, GrammarSource, compile_grammar
from brogue.recognition.recognizer import Recognizer
from brogue.util.parallel import each

MARGIN = 0.15  # seconds kept around an answer: fillers are cut off, since its text lacks them

log = logging.getLogger(__name__)


def pseudo_labelled(
    model: Model, utterances: Sequence[Utterance], grammar: GrammarSource | None = None
) -> list[Utterance]:
    """The transcribed utterances, and those of the others whose words can be trusted.

    They can if they give the row's `value`, which the caller confirmed, or else pass the grammar's
    check digit. A row's own grammar comes before `grammar`, and that before `digits`.
    """
    compiled = cache(lambda own: compile_grammar(own or grammar or "digits", model))
    calls = [(one, compiled(one.grammar)) for one in utterances if not one.is_transcribed]
    if blind := [one.origin for one, its in calls if one.value is None and not _has_check(its)]:
        raise BrogueError(
            f"nothing vouches for the words of {some(blind)}: give each its `text`, the `value` "
            "that the caller confirmed, or a grammar with a check digit, such as `card`"
        )
    outcomes = list(each(partial(_labelled, model), calls, label="Transcribing"))
    if calls:
        log.info("%d of %d untranscribed calls passed.", sum(map(bool, outcomes)), len(calls))
    labels = iter(outcomes)
    return list(filter(None, (one if one.is_transcribed else next(labels) for one in utterances)))


def _has_check(compiled: CompiledGrammar) -> bool:
    return bool(compiled.grammar and compiled.grammar.has_check_digit)


def _labelled(model: Model, call: tuple[Utterance, CompiledGrammar]) -> Utterance | None:
    clip, grammar = call
    # As a check, the confirmed value picks out the right words where they came second, and those
    # calls teach the most. A check digit passes one wrong string in ten, so it must be sure too.
    if clip.value is None:
        recognizer = Recognizer(model, grammar)
    else:
        recognizer = Recognizer(model, grammar, threshold=0, check=clip.value.__eq__)
    result = recognizer.hear(clip.blocks(recognizer.sample_rate)).result
    if not result.words or result.mode != "voice" or clip.value not in (None, result.value):
        return None
    start = clip.start + max(result.words[0].start - MARGIN, 0)
    end = clip.start + min(result.words[-1].end + MARGIN, clip.duration)
    words = tuple(word.text for word in result.words)
    return replace(
        clip, words=words, is_transcribed=True, start=start, end=end, duration=end - start
    )
