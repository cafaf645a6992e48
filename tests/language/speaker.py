"""Hypothesis strategies that say numbers, written apart from the grammars that they test."""

from functools import cache

from hypothesis import strategies as st

from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
ORDINALS += [f"twenty {unit}" for unit in ORDINALS[:9]] + ["thirtieth", "thirty first"]
WESTERN = [(10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")]
INDIAN = [(10**7, "crore"), (10**5, "lakh"), *WESTERN[2:]]


@cache
def grammar(name):
    return load_grammar(name, ENGLISH.lexicon)


def value(name, said):
    """None where the words are refused."""
    reading = (grammar(name) if isinstance(name, str) else name).interpret(said.split())
    return reading.value if reading and reading.is_valid else None


def count(number, scales=WESTERN, link=""):
    for size, name in scales:
        if number >= size:
            rest = number % size
            tail = f"{link if rest < 100 else ''} {count(rest, scales, link)}" if rest else ""
            return f"{count(number // size, scales, link)} {name} {tail}"
    if number < 20:
        return SMALL[number]
    return f"{TENS[number // 10 - 2]} {SMALL[number % 10] if number % 10 else ''}"


def spell(digits, zero="oh"):
    return " ".join(SMALL[int(digit)] if int(digit) else zero for digit in digits)


def pair(number):
    return spell(f"{number:02}") if number < 10 else count(number)


def cardinal(number):
    systems = [WESTERN, INDIAN] if number < 10**10 else [WESTERN]
    ways = [count(number, scales, link) for scales in systems for link in ("", "and")]
    ways += [f"a {way[4:]}" for way in ways if way.startswith("one ") and number >= 100]
    if 1000 < number < 10_000:
        ways.append(count(number, WESTERN[-1:], "and"))
    return st.sampled_from(ways)
