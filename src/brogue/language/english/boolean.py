"""The `boolean` builtin."""

from brogue.language.english.digits import RARE_COST
from brogue.language.english.letters import unsaid
from brogue.language.expansion import Expansion, Phrase, Repeat, choice, one_of, optional, series

YES = "yes, yeah, yep, yup, sure, okay, ok, correct, right, true"
YES_PHRASES = """that's right, that is right, that's correct, that is correct, it's correct,
    that's true, that's fine, that's me, it is, i do, i am, i have, i did, i will, i would, i can,
    i agree, i confirm, i think so, all right, alright, fine, absolutely, definitely, certainly,
    exactly, of course, indeed, affirmative, aye, uh huh, go ahead, please do, sounds good,
    perfect, you bet, sure thing, for sure, why not, confirm, confirmed, i guess so,
    that would be great"""
NO = "no, nope, nah, incorrect, wrong, false"
NO_PHRASES = """that's wrong, that is wrong, it's wrong, that's incorrect, that is incorrect,
    that's not right, that is not right, that's not correct, that is not correct, that's not it,
    that's not me, that's not true, not right, not correct, not true, not okay, it's not, it is not,
    it isn't, i don't, i do not, i'm not, i am not, i haven't, i have not, i didn't, i did not,
    i won't, i will not, i wouldn't, i would not, i can't, i cannot, i disagree, i don't agree,
    i do not agree, i don't think so, i do not think so, i think not, not really, not at all,
    not now, not right now, not yet, not today, not quite, not exactly, no way, absolutely not,
    definitely not, certainly not, of course not, never, negative, uh uh, yeah nah, please don't"""
AFTER_NO = "that's fine, that's okay, that's all, i'm fine, i'm okay, i'm good"
COURTESIES = "please, thanks, thank you, sir, ma'am, madam"
# These are heard for what they are, so that no part of them is taken for an answer.
NEITHER = """i don't know, i do not know, don't know, dunno, i dunno, i really don't know,
    i'm not sure, i am not sure, not sure, i'm not really sure, i'm not too sure, no idea,
    i have no idea, i've no idea, no clue, maybe, perhaps, i don't remember, i can't remember,
    i don't understand, i didn't understand, i didn't hear, i can't hear you, i can't say,
    i don't mind, i don't care, no problem, no worries, i have a question, yes and no, you know"""


def boolean() -> Expansion:
    yes = choice(
        [_answer(YES, YES_PHRASES), series(one_of(YES_PHRASES, cost=RARE_COST), one_of("yes"))]
    )
    # "No" never follows a phrase, where it may be "know".
    no = choice([_answer(NO, NO_PHRASES), series(one_of("no"), one_of(AFTER_NO, cost=RARE_COST))])
    return choice([series(yes, Phrase(tag="true")), series(no, Phrase(tag="false"))])


def _answer(words: str, phrases: str) -> Expansion:
    phrase = one_of(phrases, cost=RARE_COST)
    return choice([series(Repeat(one_of(words), 1, 3), optional(phrase)), phrase])


def or_neither(answer: Expansion) -> Expansion:
    return choice([series(answer, optional(unsaid(COURTESIES))), unsaid(NEITHER, RARE_COST)])
