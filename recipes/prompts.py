"""Things that callers say, drawn at random. Commas and full stops mark pauses."""

from functools import cache
from random import Random

from brogue.lexicon import cmudict
from brogue.lexicon.numbers import DIGIT_WORDS, TEENS, TENS

NATO = """alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november
    oscar papa quebec romeo sierra tango uniform victor whiskey yankee zulu""".split()
LETTERS = list("bcdefghijklmnpqrstuvwxyz")
COMMANDS = """yes no yeah yep nope okay correct wrong right left up down on off stop go forward
    backward follow learn visual bed bird cat dog happy house marvin sheila tree wow help repeat
    sorry what hello operator agent cancel back next sales billing support""".split()
OPENERS = ["um,", "uh,", "it's", "um, it's", "it is", "my number is", "the number is", "okay,"]
CLOSERS = ["thanks", "thank you", "please", "i think", "that's it"]


def digit_string(rng: Random, repeats: float = 0.07) -> str:
    """Digits in groups, with one way of saying zero and now and then "double" or "triple"."""
    zero = rng.choices(["zero", "oh", "nought"], [6, 3, 1.5])[0]
    group = rng.choice([1, 1, 2, 3, 3, 4, 5, 16])
    pause = rng.choice([",", ",", "."])
    spoken: list[str] = []
    digit = ""
    for position in range(1, rng.randint(4, 14) + 1):
        if not digit or rng.random() > 0.08:
            digit = rng.choice([zero, zero, *DIGIT_WORDS[1:]])
        repeat = rng.choice(["double ", "double ", "triple "]) if rng.random() < repeats else ""
        spoken.append(repeat + digit + (pause if position % group == 0 else ""))
    return " ".join(spoken).rstrip(",.")


def british_string(rng: Random) -> str:
    return digit_string(rng, repeats=0.25)


def wrapped_string(rng: Random) -> str:
    return f"{rng.choice(OPENERS)} {digit_string(rng)}, {rng.choice(CLOSERS)}"


def spoken_numbers(rng: Random) -> str:
    def number() -> str:
        unit, tens = rng.choice(DIGIT_WORDS[1:]), rng.choice(TENS)
        teen = rng.choice(TEENS)
        scale = rng.choice(["hundred", "hundred", "thousand", "million", "point"])
        forms = [teen, tens, f"{tens} {unit}", f"{unit} {scale}", f"{unit} hundred and {teen}"]
        return rng.choice(forms)

    return ", ".join(number() for _ in range(rng.randint(2, 5)))


def code(rng: Random) -> str:
    symbols = [*rng.choice([NATO, LETTERS]), *DIGIT_WORDS]
    return rng.choice([" ", ", "]).join(rng.choices(symbols, k=rng.randint(4, 8)))


def word_list(rng: Random) -> str:
    """Commands among any dictionary words, so that the network learns phones, not digits."""
    return ". ".join(rng.choice(rng.choice([COMMANDS, _short_words()])) for _ in range(6))


@cache
def _short_words() -> list[str]:
    words = (line.split()[0] for line in cmudict.entries())
    return [word for word in words if word.isalpha() and 3 <= len(word) <= 7]


# No prompt is a single word: Kokoro hums a vowel before and after one.
KINDS = {
    "digits": (digit_string, 46),
    "repeats": (british_string, 10),
    "wrapped": (wrapped_string, 4),
    "numbers": (spoken_numbers, 7),
    "code": (code, 5),
    "words": (word_list, 6),
}


def draw(rng: Random) -> tuple[str, str]:
    """A kind of prompt and its text."""
    kind = rng.choices(list(KINDS), [share for _, share in KINDS.values()])[0]
    return kind, KINDS[kind][0](rng) + rng.choice([".", ".", ".", "?", "!", ""])
