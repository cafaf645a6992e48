"""Dates, times, amounts and numbers, said in every way, give their values back."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.language.speaker import ORDINALS, cardinal, count, pair, spell, value

MONTHS = """january february march april may june july august september october november
    december""".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
THIS_YEAR = date.today().year
# Small numbers are as likely as large ones.
AMOUNTS = st.integers(1, 12).flatmap(lambda digits: st.integers(0, 10**digits - 1))
SEEDED = settings(derandomize=True, deadline=None, max_examples=30)


def years(year):
    hundreds, rest = divmod(year, 100)
    ways = [spell(str(year)), spell(str(year), "zero")]
    ways.append(f"{count(hundreds)} {pair(rest) if rest else 'hundred'}")
    if year >= 2000:
        return [*ways, count(year), count(year, link="and")]
    return [*ways, count(year, [(100, "hundred")], "and")]


@SEEDED
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.data())
def test_any_date(day, data):
    year = data.draw(st.sampled_from(years(day.year)))
    month, nth, weekday = MONTHS[day.month - 1], ORDINALS[day.day - 1], WEEKDAYS[day.weekday()]
    for said in [
        f"the {nth} of {month}",
        f"{nth} {month}",
        f"{month} {nth}",
        f"{weekday} {month} the {nth}",
        f"{count(day.day)} {month}",
        f"{month} {count(day.day)}",
        f"the {nth} of the {ORDINALS[day.month - 1]}",
    ]:
        assert value("date", f"{said} {year}") == f"{day:%Y%m%d}"
        assert value("date", said) == f"????{day:%m%d}"
    assert value("date", f"{year} {month} {nth}") == f"{day:%Y%m%d}"
    assert value("date?order=my", f"{month} {year}") == f"{day:%Y%m}??"


@SEEDED
@given(st.dates(date(1930, 1, 1), date(2024, 12, 31)), st.data())
def test_any_date_in_numbers(day, data):
    year = data.draw(st.sampled_from([*years(day.year), pair(day.year % 100)]))
    for order, parts in ("dmy", (day.day, day.month)), ("mdy", (day.month, day.day)):
        name = f"date?order={order};min=1930;max=2024"
        for said in [
            " ".join(map(pair, parts)) + f" {year}",
            " slash ".join([*map(count, parts), year]),
            spell("{:02}{:02}{:02}".format(*parts, day.year % 100)),
            spell("{:02}{:02}{}".format(*parts, day.year), "zero"),
        ]:
            assert value(name, said) == f"{day:%Y%m%d}"
        unordered = value("date", spell("{:02}{:02}{}".format(*parts, day.year)))
        assert unordered == (None if day.month != day.day <= 12 else f"{day:%Y%m%d}")


@SEEDED
@given(st.times())
def test_any_time(time):
    hour, minute = time.hour % 12 or 12, time.minute
    ways = [f"{count(hour)} {pair(minute)}"] if minute else [count(hour), f"{count(hour)} o'clock"]
    spans = [f"{count(near := min(minute, 60 - minute))} minutes", count(near)]
    spans += {15: ["quarter", "a quarter"], 30: ["half"]}.get(near, [])
    if minute:
        side = f"past {count(hour)}" if minute <= 30 else f"to {count(hour % 12 + 1)}"
        ways += [f"{span} {side}" for span in spans]
    half = "a" if time.hour < 12 else "p"
    part = "morning" if half == "a" else "afternoon" if time.hour < 17 else "evening"
    periods = {
        "": "?",
        f"{half} m": half,
        f"in the {part}": half,
    }
    for said in ways:
        for period, mark in periods.items():
            assert value("time", f"{said} {period}") == f"{hour:02}{minute:02}{mark}"
    military = f"{pair(time.hour)} {pair(minute) if minute else 'hundred'} hours"
    assert value("time", military) == f"{time:%H%M}h"


@SEEDED
@given(AMOUNTS, st.integers(1, 99), st.data())
def test_any_amount(whole, cents, data):
    said = data.draw(cardinal(whole))
    for code, unit, cent in [
        ("USD", "dollars", "cents"),
        ("USD", "bucks", "cents"),
        ("GBP", "pounds", "pence"),
        ("GBP", "quid", "p"),
        ("EUR", "euros", "cents"),
        ("INR", "rupees", "paise"),
    ]:
        assert value("currency", f"{said} {unit}") == f"{code}{whole}.00"
        for way in [
            f"{said} {unit} and {count(cents)} {cent}",
            f"{said} {unit} {pair(cents)}",
            f"{said} point {spell(f'{cents:02}')} {unit}",
        ]:
            assert value("currency", way) == f"{code}{whole}.{cents:02}"
    assert value("currency", said) == f"{whole}.00"
    if 0 < whole < 100 and cents >= 10:
        assert value("currency", f"{said} {pair(cents)}") == f"{whole}.{cents}"


@SEEDED
@given(AMOUNTS, st.text("0123456789", min_size=1, max_size=5), st.data())
def test_any_number(whole, decimals, data):
    for said in data.draw(cardinal(whole)), spell(str(whole), "zero"):
        assert value("number", said) == str(whole)
        assert value("number", f"minus {said} point {spell(decimals)}") == f"-{whole}.{decimals}"


CASES = """
    date | oh three oh five eighty four | -
    date?order=dmy | oh three oh five eighty four | 19840503
    date?order=mdy | oh three oh five eighty four | 19840305
    date?order=dmy | oh three twenty five eighty four | -
    date?order=dmy | twenty five eighty four | 19840520
    date?order=ymd | eighty four oh three oh five | 19840305
    date | twenty five twelve eighty four | 19841225
    date | the thirtieth of february | -
    date | february thirty | -
    date | february twenty ninth | ????0229
    date | february twenty ninth twenty twenty three | -
    date | friday the third of may nineteen eighty four | -
    date | may twenty twenty one | 202105??
    date | june nineteen eighty four | 198406??
    date | june twenty eighty four | 19840620
    date | may eighty four | 198405??
    date | oh five twenty twenty seven | 202705??
    date | nineteen eighty four | 1984????
    date | thirty first twelve two double oh five | 20051231
    date | on the third | ??????03
    date | oh five twenty seven | -
    date?order=my;min=2020 | oh five twenty seven | 202705??
    date?order=my;min=2020 | may twenty seven | 202705??
    date?max=2020 | may third twenty seven | 19270503
    date?min=1950;max=1984-05-02 | may third eighty four | -
    date?min=1984-05-20 | may nineteen eighty four | 198405??
    time | half past two | 0230?
    time | half two | 0230?
    time | quarter of nine | 0845?
    time | ten after six at night | 0610p
    time | two at night | 0200a
    time | evening five thirty | 0530p
    time | five thirty tonight | 0530p
    time | quarter to twelve in the afternoon | 1145a
    time | nine pm | 0900p
    time | noon | 1200p
    time | twelve midnight | 1200a
    time | ten to midnight | 1150p
    time | quarter to noon | 1145a
    time | oh nine thirty | 0930h
    time | twenty one fifteen | 2115h
    time | one four three zero | 1430h
    time | twenty four hundred | 0000h
    time | fourteen thirty a m | -
    time | twenty four ten | -
    time | nine sixty | -
    currency | twelve fifty | 12.50
    currency | three oh five | 3.05
    currency | one hundred twenty | 120.00
    currency | two lakh rupees | INR200000.00
    currency | rupees two and a half lakh only | INR250000.00
    currency | two fifty rupees | INR250.00
    currency?country=in | two fifty | 250.00
    currency | one point two five million dollars | USD1250000.00
    currency | two and a half dollars | USD2.50
    currency | a dollar fifty | USD1.50
    currency | hundred rupees | INR100.00
    currency | a tenner | GBP10.00
    currency | five grand | 5000.00
    currency | fifty p | GBP0.50
    currency?country=au | fifty cents | AUD0.50
    currency?country=au | ten bucks | AUD10.00
    currency?country=au | ten u s dollars | USD10.00
    currency | ten pounds and five cents | -
    number | half a million | 500000
    number | one crore twenty lakhs | 12000000
    number | two point twenty five | 2.25
    number | two and a half | 2.5
    number | nineteen eighty four | 1984
    number | double oh seven | 7
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines(), ids=str.strip)
def test_what_people_say(case):
    name, said, expected = map(str.strip, case.split("|"))
    assert value(name, said) == (None if expected == "-" else expected)


def test_a_range_gives_the_century_and_without_one_it_is_not_guessed():
    soon = THIS_YEAR + 5
    said = f"the third of may {pair(soon % 100)}"
    assert value("date?max=today", said) == f"{soon - 100}0503"
    assert value("date?min=today;max=today+10y", said) == f"{soon}0503"
    assert value("date?min=today;max=today+24m", said) is None
    assert value("date?order=my", f"may {pair(soon % 100)}") == f"{soon}05??"
    assert value("date", said) == f"??{soon % 100}0503"
