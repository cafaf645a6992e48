"""The `currency` builtin. Its tags are a number's, then `|` and the cents', and an ISO code."""

from decimal import Decimal
from typing import NamedTuple

from brogue.language.english import numbers
from brogue.language.english.digits import RARE_COST
from brogue.language.english.numbers import AND, DIGIT, OH_FIVE, PAIR, POINT, SMALL, A
from brogue.language.english.numerals import MAX_DIGITS
from brogue.language.expansion import (
    NULL,
    Expansion,
    Network,
    Phrase,
    Repeat,
    choice,
    one_of,
    optional,
    series,
)


class Currency(NamedTuple):
    sign: str
    units: str
    cents: str


CURRENCIES = {
    "USD": Currency("$", "dollar, dollars, buck, bucks", "cent, cents"),
    "GBP": Currency("£", "pound, pounds, quid, pounds sterling", "penny, pence, p"),
    "EUR": Currency("€", "euro, euros", "cent, cents"),
    "INR": Currency("₹", "rupee, rupees", "paisa, paise"),
}
DOLLARS = {
    "USD": "u s, american",
    "AUD": "australian, aussie",
    "CAD": "canadian",
    "NZD": "new zealand",
}
COUNTRIES = {"us": "USD", "gb": "USD", "in": "USD", "au": "AUD", "ca": "CAD", "nz": "NZD"}
NOTES = {"a fiver": "5", "a tenner": "10"}
THEN_CENTS = Phrase(tag="|")


def currency(country: str | None) -> Expansion:
    """The country says whose dollars are meant, and in India that "two fifty" is 250."""
    start, whole, exact, end = range(4)
    zero = one_of("zero", "0", RARE_COST)
    decimals = series(POINT, choice([Repeat(DIGIT, 1, 2), PAIR]))
    string = series(Phrase(cost=2 * RARE_COST), numbers.digit_by_digit(MAX_DIGITS))
    rupees = one_of(CURRENCIES["INR"].units, "INR")
    arcs: list[tuple[int, int, Expansion]] = [
        (start, whole, choice([numbers.cardinal(), zero, string])),
        (whole, exact, choice([NULL, decimals])),
        (start, exact, decimals),
        (start, end, series(numbers.in_pairs(), optional(rupees) if country == "in" else rupees)),
        (start, end, series(rupees, choice([numbers.cardinal(), numbers.in_pairs()]))),
    ]
    if country != "in":
        arcs.append(
            (whole, end, series(THEN_CENTS, Phrase(cost=RARE_COST), choice([PAIR, OH_FIVE])))
        )
    arcs += [
        (start, end, series(one_of(note, value, RARE_COST), Phrase(tag="GBP")))
        for note, value in NOTES.items()
    ]
    finals = [exact, end]
    for named, (code, (_, names, cent_names)) in enumerate(CURRENCIES.items(), start=end + 1):
        units = _dollars(country) if code == "USD" else one_of(names, code)
        cents = one_of(cent_names)
        change = choice(
            [
                series(choice([SMALL, OH_FIVE]), optional(cents)),
                series(choice([one_of("zero, no"), A]), cents),
            ]
        )
        arcs += [
            (whole, named, units),
            (start, named, series(A, units)),
            (whole, end, series(choice([decimals, one_of("and a half", ".5")]), units)),
            (start, end, series(decimals, units)),
            (named, end, series(AND, THEN_CENTS, change)),
        ]
        if code != "EUR":  # cents alone are a dollar's
            alone = COUNTRIES[country or "us"] if code == "USD" else code
            arcs.append(
                (start, end, series(THEN_CENTS, choice([SMALL, A]), one_of(cent_names, alone)))
            )
        finals.append(named)
    return Network(tuple(arcs), dict.fromkeys(finals, 0.0))


def _dollars(country: str | None) -> Expansion:
    whose = (
        series(one_of(names, code, 2 * RARE_COST), one_of("dollar, dollars"))
        for code, names in DOLLARS.items()
    )
    return choice([one_of(CURRENCIES["USD"].units, COUNTRIES[country or "us"]), *whose])


def currency_value(tags: list[str]) -> str:
    code = "".join(filter(str.isalpha, tags))
    whole, _, cents = " ".join(tag for tag in tags if not tag.isalpha()).partition("|")
    total = numbers.amount(whole.split()) + numbers.amount(cents.split()) / Decimal(100)
    return f"{code}{total:.2f}"
