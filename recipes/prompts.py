"""Things that callers say, drawn at random. Commas and full stops mark pauses.

The letter A is written "ay", since the dictionary's first "a" is the article.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from random import Random
from string import ascii_lowercase

from brogue.lexicon import cmudict

DIGITS = "zero one two three four five six seven eight nine".split()
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
MONTHS = """january february march april may june july august september october november
    december""".split()
NATO = """alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november
    oscar papa quebec romeo sierra tango uniform victor whiskey xray yankee zulu""".split()
NATO[-3] = "x ray"
CONFUSABLE_LETTERS = "bdeptgvzc" * 2 + "mnfsakjhqu"
CURRENCIES = {"USD": ("dollars", "cents"), "GBP": ("pounds", "pence"), "EUR": ("euros", "cents")}
YES = ["yes, please", "yes, that's right", "yeah, sure", "yes, it is", "that's correct"]
NO = ["no, thanks", "no, thank you", "no, that's wrong", "no, it isn't", "no, no"]
COMMANDS = """yes no no no yeah yep nope okay correct wrong right left up down on off stop go wait
    help repeat sorry what hello operator agent cancel back next sales billing support pardon
    actually maybe know now none not oh hold today tomorrow monday tuesday wednesday thursday
    friday saturday sunday noon midnight rupees dash space hyphen dot star hash""".split()
LEAD_INS = """um,|uh,|it's|um, it's|it is|my number is|the number is|okay,|yes, it's|sure, it's
|you can reach me on|my account number is|let me see,|i think it's|that would be|call me at"""
CLOSERS = ["", "", ", thanks", ", thank you", ", please", ", i think", ", that's it"]
REPAIRS = ["no", "no", "sorry", "no, sorry", "no, wait", "i mean", "wait", "actually"]


@dataclass(frozen=True)
class Prompt:
    text: str
    grammar: str | None = None  # the builtin that hears it
    value: str | None = None


def digit_string(rng: Random, repeats: float = 0.04) -> Prompt:
    """Digits in groups, with one way of saying zero and now and then "double" or "triple"."""
    names = [rng.choices(["zero", "oh", "nought"], [6, 3, 1])[0], *DIGITS[1:]]
    spoken, value = [], ""
    for _ in range(rng.randint(4, 13)):
        # A digit said twice, and a "five" or a "two" before a pause, are where errors gather.
        again = value and rng.random() < 0.12
        digit = value[-1] if again else rng.choice("0012234555567889")
        times = rng.choice([2, 2, 3]) if rng.random() < repeats else 1
        spoken.append(["", "double ", "triple "][times - 1] + names[int(digit)])
        value += digit * times
    return Prompt(_grouped(spoken, rng), "digits", value)


def british_string(rng: Random) -> Prompt:
    return digit_string(rng, repeats=0.25)


def wrapped_string(rng: Random) -> Prompt:
    digits, lead_in = digit_string(rng), rng.choice(LEAD_INS.split("|")).strip()
    return Prompt(f"{lead_in} {digits.text}{rng.choice(CLOSERS)}", "digits", digits.value)


def corrected_string(rng: Random) -> Prompt:
    """A false start, and then the whole number."""
    digits = rng.choices(range(10), k=rng.randint(3, 6))
    right = rng.randint(1, 2)
    slip = [*digits[:right], (digits[right] + rng.randint(1, 9)) % 10]
    start, whole = (" ".join(DIGITS[digit] for digit in part) for part in (slip, digits))
    return Prompt(f"{start}, {rng.choice(REPAIRS)}, {whole}", "digits", "".join(map(str, digits)))


def number(rng: Random) -> Prompt:
    value = rng.randrange(11, 10 ** rng.randint(3, 5))
    return Prompt(_cardinal(value, rng.random() < 0.5), "number", str(value))


def amount(rng: Random) -> Prompt:
    code = rng.choice(list(CURRENCIES))
    whole, part = rng.randrange(2, 10 ** rng.randint(2, 3)), rng.choice([0, rng.randint(2, 99)])
    text = f"{_cardinal(whole, rng.random() < 0.5)} {CURRENCIES[code][0]}"
    if part:
        text += f" and {_cardinal(part)} {CURRENCIES[code][1]}"
    return Prompt(text, "currency", f"{code}{whole}.{part:02}")


def date(rng: Random) -> Prompt:
    year, month = rng.randint(1940, 2030), rng.randint(1, 12)
    day = rng.randint(1, 28 if month == 2 else 30)
    nth = ORDINALS[day - 1] if day <= 20 else f"twenty {ORDINALS[day - 21]}"
    nth, name = "thirtieth" if day == 30 else nth, MONTHS[month - 1]
    text = rng.choice([f"{name} {nth}", f"the {nth} of {name}", f"{nth} {name}"])
    if rng.random() < 0.3:
        return Prompt(text, "date", f"????{month:02}{day:02}")
    century, rest = map(_cardinal, divmod(year, 100))
    spoken_year = _cardinal(year, True) if year // 10 == 200 else f"{century} {rest}"
    return Prompt(f"{text}, {spoken_year}", "date", f"{year}{month:02}{day:02}")


def time(rng: Random) -> Prompt:
    hour, minute = rng.randint(1, 12), rng.choice([0, 15, 30, 50, *rng.choices(range(60), k=3)])
    half, suffix = rng.choice([("a", "ay m"), ("p", "p m")])
    minutes = ("oh " * (minute < 10) + _cardinal(minute) + " ") * (minute > 0)
    text = f"{_cardinal(hour)} {minutes}{suffix}"
    if minute in (15, 30) and rng.random() < 0.6:
        text = f"{'half' if minute == 30 else 'quarter'} past {_cardinal(hour)} {suffix}"
    return Prompt(text, "time", f"{hour:02}{minute:02}{half}")


def spelled_name(rng: Random) -> Prompt:
    name = rng.choice(_words(6, 11))
    return Prompt(_spelled(name, rng), "spelling", name.upper())


def letters(rng: Random) -> Prompt:
    """Letters in no order that could be guessed, and mostly those that rhyme."""
    value = "".join(rng.choices(ascii_lowercase + CONFUSABLE_LETTERS, k=rng.randint(6, 11)))
    return Prompt(_spelled(value, rng), "spelling", value.upper())


def code(rng: Random) -> Prompt:
    value = "".join(rng.choices(ascii_lowercase + "0123456789" * 2, k=rng.randint(5, 8)))
    return Prompt(_spelled(value, rng, nato=rng.random() < 0.25), "alphanumeric", value.upper())


def postcode(rng: Random) -> Prompt:
    area = rng.choice("b bs cb cf e eh g l ls m n ne ox pe rg se sw tn w yo".split())
    value = f"{area}{rng.randint(1, 19)}{rng.randint(0, 9)}"
    value += "".join(rng.choices("abdefghjlnpqrstuwxyz", k=2))
    return Prompt(_spelled(value, rng), "postcode?country=gb", value.upper())


def yes_or_no(rng: Random) -> Prompt:
    value, ways = rng.choice([("true", YES), ("false", NO)])
    return Prompt(rng.choice(ways), "boolean", value)


def word_list(rng: Random) -> Prompt:
    """Commands among any dictionary words, so that the network learns phones, not digits."""
    return Prompt(". ".join(rng.choice(rng.choice([COMMANDS, _words(3, 7)])) for _ in range(6)))


def _cardinal(value: int, with_and: bool = False) -> str:
    if value < 20:
        return (DIGITS + TEENS)[value]
    if value < 100:
        return TENS[value // 10 - 2] + f" {DIGITS[value % 10]}" * (value % 10 > 0)
    size, name = (100, "hundred") if value < 1000 else (1000, "thousand")
    count, rest = divmod(value, size)
    tail = " and" * (with_and and rest < 100) + f" {_cardinal(rest, with_and)}"
    return f"{_cardinal(count)} {name}" + tail * (rest > 0)


def _spelled(value: str, rng: Random, *, nato: bool = False) -> str:
    names = dict(zip("0123456789", DIGITS, strict=True)) | {"a": "ay"}
    names["z"] = rng.choice(["z", "zed"])
    if nato:
        names |= dict(zip(ascii_lowercase, NATO, strict=True))
    return _grouped([names.get(symbol, symbol) for symbol in value], rng)


def _grouped(words: list[str], rng: Random) -> str:
    group, pause = rng.choice([1, 1, 1, 2, 3, 3, 4, 5, 16]), rng.choice([",", ",", "."])
    said = (word + pause * (count % group == 0) for count, word in enumerate(words, start=1))
    return " ".join(said).rstrip(",.")


@cache
def _words(shortest: int, longest: int) -> list[str]:
    """Of the dictionary's words, most of which are names."""
    words = (line.split()[0] for line in cmudict.entries())
    return [word for word in words if word.isalpha() and shortest <= len(word) <= longest]


# Each kind's share of the clips to train on, and to check on.
# No prompt is a single word: Kokoro hums a vowel before and after one.
KINDS: dict[str, tuple[Callable[[Random], Prompt], int, int]] = {
    "digits": (digit_string, 28, 3),
    "repeats": (british_string, 3, 1),
    "wrapped": (wrapped_string, 3, 2),
    "corrected": (corrected_string, 3, 2),
    "number": (number, 3, 1),
    "amount": (amount, 3, 2),
    "date": (date, 5, 2),
    "time": (time, 4, 2),
    "name": (spelled_name, 12, 3),
    "letters": (letters, 20, 0),
    "code": (code, 9, 2),
    "postcode": (postcode, 1, 1),
    "boolean": (yes_or_no, 2, 1),
    "words": (word_list, 9, 1),
}


def draw(rng: Random, part: str) -> tuple[str, Prompt]:
    """A kind of prompt, and one of that kind."""
    shares = [check if part == "check" else train for _, train, check in KINDS.values()]
    kind = rng.choices(list(KINDS), shares)[0]
    return kind, KINDS[kind][0](rng)
