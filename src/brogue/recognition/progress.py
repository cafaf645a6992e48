"""How far some words or keys have got through the grammars that are listening."""

from collections.abc import Collection, Sequence

from brogue.language.grammar import Grammar
from brogue.recognition.result import Reason

MAX_EXCESS = 30  # words or keys after a whole answer. With more, it was something else.


def is_final(grammars: Collection[Grammar], words: Sequence[str]) -> bool:
    """Whether the words are an answer, and no grammar could take more."""
    return {grammar.progress(words) for grammar in grammars} - {"impossible"} == {"final"}


def why_refused(grammars: Collection[Grammar], words: Sequence[str]) -> Reason:
    """For words that no grammar holds."""
    if any(grammar.progress(words) == "incomplete" for grammar in grammars):
        return "too_short"
    for length in range(len(words) - 1, max(len(words) - MAX_EXCESS, 0), -1):
        if states := {grammar.progress(words[:length]) for grammar in grammars} - {"impossible"}:
            return "too_long" if "final" in states else "outside_grammar"
    return "outside_grammar"
