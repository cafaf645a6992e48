"""The builtin grammars, with their names, parameters and keys as in VoiceXML."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from brogue.language import cards, keypad
from brogue.language.base import Builtin, kind_of
from brogue.language.calendar import DateRange
from brogue.language.english import boolean, dates, letters, money, numbers, spelling, times
from brogue.language.english.digits import RARE_COST, digit_groups, digits
from brogue.language.english.fillers import OPENERS, hesitations, with_fillers
from brogue.language.expansion import (
    VOID,
    Expansion,
    GrammarError,
    Phrase,
    Repeat,
    Symbols,
    choice,
    one_of,
    optional,
    series,
)
from brogue.language.parameters import LENGTHS, Lengths, Parameters, chosen, read_parameters
from brogue.language.patterns import POSTCODES, Pattern
from brogue.lexicon import Lexicon

# "Okay", "yes" and "so" would swallow O K, S and O.
LETTER_OPENERS = "it's, it is, that's, the code is"


def builtin(name: str, lexicon: Lexicon) -> Builtin:
    kind, query = kind_of(name), name.partition("?")[2]
    if kind not in BUILTINS:
        raise GrammarError(f"there is no builtin {kind}: choose from {', '.join(BUILTINS)}")
    build, known = BUILTINS[kind]
    return build(read_parameters(kind, query, known), lexicon)


def _amid_fillers(answer: Expansion, openers: str = OPENERS, **traits: Any) -> Builtin:
    return Builtin(answer, with_fillers(answer, openers), **traits)


def _digits(given: Parameters, _: Lexicon) -> Builtin:
    lengths = Lengths.of(given)
    spoken = _amid_fillers(lengths.counted(digits() + hesitations()), has_near_misses=any(lengths))
    return keypad.keyed(spoken, keypad.string(lengths))


def _boolean(given: Parameters, _: Lexicon) -> Builtin:
    answer = boolean.boolean()
    # With asides, "not sure" could be heard as "sure".
    utterance = with_fillers(boolean.or_neither(answer), "well, oh", asides=False)
    return Builtin(answer, utterance, has_near_misses=False, keypad=keypad.boolean(given))


def _phone(given: Parameters, _: Lexicon) -> Builtin:
    lengths, ways = Lengths.of(given), digits() + digit_groups() + hesitations()
    answer: list[Expansion] = [optional(one_of("plus", "+", RARE_COST)), lengths.counted(ways, 3)]
    if not lengths.most:
        answer.append(optional(series(one_of("extension", "x"), Lengths().counted(ways))))
    return _amid_fillers(series(*answer), keypad=keypad.phone(lengths))


def _number(_: Parameters, __: Lexicon) -> Builtin:
    return _amid_fillers(numbers.number(), value=numbers.number_value, keypad=keypad.number())


def _currency(given: Parameters, _: Lexicon) -> Builtin:
    answer = money.currency(chosen(given, "country", money.COUNTRIES))
    heard = _amid_fillers(series(answer, optional(letters.unsaid("only, exactly", RARE_COST))))
    return replace(heard, answer=answer, value=money.currency_value, keypad=keypad.currency())


def _date(given: Parameters, _: Lexicon) -> Builtin:
    order = chosen(given, "order", list(filter(None, dates.ORDERS)))
    reader = dates.Dates(order, DateRange(given.get("min"), given.get("max")))
    keys = choice(Repeat(keypad.DIGIT, count, count) for count in dates.KEY_COUNTS[order])
    keyed = Builtin(keys, value=reader.keyed_value)
    return _amid_fillers(reader.grammar(), f"{OPENERS}, on", value=reader.value, keypad=keyed)


def _time(_: Parameters, __: Lexicon) -> Builtin:
    openers = f"{OPENERS}, at, about, around"
    return _amid_fillers(times.time(), openers, value=times.time_value, keypad=keypad.time())


def _alphanumeric(given: Parameters, _: Lexicon) -> Builtin:
    lengths = Lengths.of(given)
    if "pattern" not in given:
        return _of_letters(lengths.counted(letters.letters_and_digits()), any(lengths))
    if any(lengths):
        raise GrammarError("a pattern sets its own length: leave out the lengths")
    return _code(given["pattern"])


def _postcode(given: Parameters, _: Lexicon) -> Builtin:
    if not (country := chosen(given, "country", POSTCODES)):
        raise GrammarError(f"give a country ({', '.join(POSTCODES)}): postcode?country=gb")
    return _code(POSTCODES[country])


def _code(text: str) -> Builtin:
    """Only a code with no letters can be keyed."""
    pattern = Pattern(text)
    if pattern.symbols.isdigit():
        return keypad.keyed(_amid_fillers(letters.code(pattern)), keypad.code(pattern))
    return _of_letters(letters.code(pattern))


def _spelling(_: Parameters, lexicon: Lexicon) -> Builtin:
    if "e" not in lexicon:  # a model of digits, whose "oh" would pass for a name
        return Builtin(VOID)
    return _name(spelling.any_name(), has_near_misses=False, value=spelling.spelling_value)


def spelled(names: Iterable[str] | Mapping[str, str]) -> Builtin:
    """A grammar that hears one of these names spelled out, letter by letter.

    The value is the name as it is written, or what a mapping gives for it.
    """
    listed = spelling.NameList(names)
    return _name(listed.grammar(), value=listed.value)


def _name(answer: Expansion, **traits: Any) -> Builtin:
    return replace(_of_letters(spelling.with_whole_name(answer), **traits), answer=answer)


def _of_letters(answer: Expansion, has_near_misses: bool = True, **traits: Any) -> Builtin:
    traits |= {"has_near_misses": has_near_misses, "pronunciations": letters.PRONUNCIATIONS}
    return _amid_fillers(answer, LETTER_OPENERS, **traits)


def _card(given: Parameters, _: Lexicon) -> Builtin:
    lengths = Lengths.of(given)
    answer = lengths.counted(digits() + hesitations(), cards.SHORTEST, cards.LONGEST)
    spoken = _amid_fillers(answer, checks=cards.passes_luhn, is_sensitive=True)
    if not any(lengths):
        spoken = replace(spoken, checks=cards.is_card, is_whole=cards.is_whole_card)
    return keypad.keyed(spoken, keypad.string(lengths, cards.SHORTEST, cards.LONGEST))


def _words(given: Parameters, lexicon: Lexicon) -> Builtin:
    lengths = Lengths.of(given)
    answer = lengths.counted([Symbols(choice(Phrase((word,)) for word in lexicon.entries), 1)])
    return Builtin(answer, has_near_misses=any(lengths))


class Kind(NamedTuple):
    build: Callable[[Parameters, Lexicon], Builtin]
    parameters: tuple[str, ...] = ()


BUILTINS = {
    "digits": Kind(_digits, LENGTHS),
    "boolean": Kind(_boolean, ("y", "n")),
    "phone": Kind(_phone, LENGTHS),
    "number": Kind(_number),
    "currency": Kind(_currency, ("country",)),
    "date": Kind(_date, ("order", "min", "max")),
    "time": Kind(_time),
    "alphanumeric": Kind(_alphanumeric, (*LENGTHS, "pattern")),
    "postcode": Kind(_postcode, ("country",)),
    "spelling": Kind(_spelling),
    "card": Kind(_card, LENGTHS),
    "words": Kind(_words, LENGTHS),
}
WITH_LENGTHS = [name for name, kind in BUILTINS.items() if "length" in kind.parameters]
