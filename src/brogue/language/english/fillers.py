"""What people say around an answer, and between its parts."""

from brogue.language.expansion import Expansion, Phrase, Repeat, Symbols, choice, optional, series

FILLER_COST = 5.0
HESITATIONS = "um, uh, erm"
OPENERS = "it's, it is, that's, that is, my number is, the number is, okay, sure, yes, so"
CLOSERS = "please, thanks, thank you, i think, that's it"
# A caller who says one of these amid an answer is correcting it. Each has its cost.
CORRECTIONS = dict.fromkeys("no sorry wait actually mean oops wrong".split(), 0.0)


def fillers(*phrases: str) -> list[Phrase]:
    listed = ",".join(phrases).split(",")
    return [Phrase(tuple(phrase.split()), None, FILLER_COST, is_filler=True) for phrase in listed]


def with_fillers(answer: Expansion, openers: str = OPENERS) -> Expansion:
    before = Repeat(choice(fillers(HESITATIONS, openers)), 0, None)
    return series(before, answer, optional(choice(fillers(CLOSERS))))


def hesitations() -> list[Symbols]:
    return [Symbols(choice(fillers(HESITATIONS)), 0)]
