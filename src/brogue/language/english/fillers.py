"""What people say around an answer, and between its parts."""

from brogue.language.automaton import ASIDE
from brogue.language.expansion import Expansion, Phrase, Repeat, Symbols, choice, optional, series

# Paid once for each filler, so that none takes the place of an unclear word of the answer.
FILLER_COST = 5.0
HESITATIONS = "um, uh, erm"
OPENERS = "it's, it is, that's, that is, my number is, the number is, okay, sure, yes, yeah, so"
CLOSERS = "please, thanks, thank you, i think, that's it"
# "To" and "for" sound like digits, so only a whole phrase here may end in one.
LEAD_INS = """that would be, it would be, that'll be, it should be, i think it's, let me see,
    you can reach me on, you can reach me at, you can call me on, you can call me at, call me on,
    call me at, i was born on, i'd like to pay, i want to pay, it's spelled, send it to,
    change it to, set it to, transfer me to, put me through to, book it for"""
# What other lead-ins are mostly made of. None sounds like a digit or a letter.
COMMON_WORDS = """my, the, our, this, that, it, i'm, i'll, can, could, will, would, should, was,
    just, please, think, believe, going, gonna, like, want, need, have, got, me, call, calling,
    reach, ring, text, back, send, pay, born, from, about, best, number, account, phone, mobile,
    cell, home, work, card, order, reference, policy, customer, member, code, pin, post, zip, date,
    birth, birthday, amount, total, name, last, ending, hello, well, right, and, of, with, is"""
WORD_COST = 1.5  # of each of those after the first
# Unknown words often end in one of these, which would otherwise be heard as "one" or "eight".
LINKS = "on, at, in, it's, be"
# A caller who says one of these amid an answer is correcting it. A model that is used to digits
# hears "no" as "oh" and "wait" as "eight", so these are favoured.
CORRECTIONS = dict.fromkeys("no wait mean oops wrong".split(), -1.0) | {
    "sorry": -3.5,
    "actually": -3.5,
}


def fillers(*phrases: str, cost: float = FILLER_COST) -> list[Phrase]:
    listed = ",".join(phrases).split(",")
    return [Phrase(tuple(phrase.split()), None, cost, is_filler=True) for phrase in listed]


def with_fillers(answer: Expansion, openers: str = OPENERS, asides: bool = True) -> Expansion:
    """With `asides`, any short lead-in and tail may be said too."""
    before = Repeat(choice(fillers(HESITATIONS, openers)), 0, None)
    if not asides:
        return series(before, answer, optional(choice(fillers(CLOSERS))))
    link = choice(fillers(LINKS, cost=0))
    common = choice(fillers(COMMON_WORDS, cost=WORD_COST))
    unknown = choice(fillers(ASIDE))
    loose = choice([unknown, series(Phrase(cost=FILLER_COST - WORD_COST), common, common)])
    lead_in = [
        *fillers(LEAD_INS),
        series(loose, Repeat(choice([common, unknown]), 0, None), optional(link)),
    ]
    tail = choice(fillers(CLOSERS, ASIDE))
    return series(before, optional(choice(lead_in)), answer, optional(tail))


def hesitations() -> list[Symbols]:
    return [Symbols(choice(fillers(HESITATIONS)), 0)]
