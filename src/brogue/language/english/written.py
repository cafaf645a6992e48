"""How written text is said: its numerals, symbols and initials."""

import re
from collections.abc import Callable, Iterator

from brogue.errors import BrogueError
from brogue.language.english import quantities
from brogue.language.english.numerals import MAX_DIGITS
from brogue.language.expansion import NULL, Expansion, Phrase, choice, one_of, series
from brogue.lexicon import cmudict
from brogue.lexicon.text import words_of

PLAIN = re.compile(r"(?:(?!Z\b)[A-Za-z][a-z]*+(?: |$))*+")  # most phrases, and quick to read
MAX_NUMERAL = 1000  # digits
NUMBER = r"(?:\d{1,3}(?:,\d{2,3}){0,4},\d{3}(?!\d)|\d+)"
SCALE = "(?i:bn|[kmb]|thousand|[mb]illion|lakh|crore)"
INITIALS = r"[A-Z]{1,6}|(?<=\d)[a-z]{1,3}|[a-z]{1,3}(?=\d)"
LETTER = r"[^\W\d_]"
# A sign in its setting, and the words for it. After a last comma, it may go unsaid.
SIGNS = {
    "&": "and",
    "@": "at",
    "%": "percent, per cent",
    "°": "degree, degrees",
    "=": "equals",
    r"^\+(?=\d)": "plus,",
    r"\+": "plus",
    rf"(?<={LETTER})#|♯": "sharp, hash",
    r"#(?=\s?\w)": "number, hash, pound, hashtag,",
    "#": "hash, pound",
    r"(?<=\w)\*(?=\w)": "star,",
    r"\*": "star, asterisk",
    rf"\.(?={LETTER}{{2}})": "dot,",
    r"(?<![\w)])(?<![\d)] )[-−](?=[$£€₹¥.]?\d)": "minus, negative",
    r"(?<=\d)[-–](?=\d)": "dash, to,",
    r"(?<=\d)[x×](?=\d)": "by, x, times",
    r"(?<=\w)/(?=\w)": "slash,",
    r"(?<=\w)_(?=\w)": "underscore,",
}


def said(text: str) -> Expansion:
    if PLAIN.fullmatch(text):
        return Phrase(tuple(text.lower().split()))
    return series(*[piece for piece in _pieces(text) if piece != NULL] or [NULL])


def _pieces(text: str) -> Iterator[Expansion]:
    done = 0
    for found in TOKEN.finditer(text):
        if ways := _token(found):
            yield Phrase(tuple(words_of(text[done : found.start()])))
            yield ways
            done = found.end()
    yield Phrase(tuple(words_of(text[done:])))


def _token(found: re.Match[str]) -> Expansion | None:
    if len(found[0]) > MAX_NUMERAL:
        raise BrogueError(f"a numeral can have at most {MAX_NUMERAL} digits")
    matches = ((pattern.match(found.string, found.start()), way) for pattern, way in COMPILED)
    own, reader = next((match, way) for match, way in matches if match)
    if reader is None:
        return _initials(found[0], found.string)
    if isinstance(reader, str):
        return one_of(reader)
    return reader(*own.groups(""))


def _initials(letters: str, text: str) -> Expansion | None:
    """`HSBC`, the `AT` of `AT&T` and the `mp` of `mp3` may be spelled out."""
    word = letters.lower()
    is_shouted = len(word) > 4 or (" " in text and text.isupper())
    if word != "z" and (len(word) == 1 or (is_shouted and len(word) > 2 and _is_word(word))):
        return None
    spelled = series(*(one_of("z, zed" if letter == "z" else letter) for letter in word))
    return choice([Phrase((word,)), spelled]) if _is_sayable(word) else spelled


def _is_word(word: str) -> bool:
    return bool(cmudict.stressed_pronunciations(word))


def _is_sayable(word: str) -> bool:
    return _is_word(word) or bool(re.search("[aeiouy]", word))


# The first pattern that fits is read by its function, or said as its words.
READERS: list[tuple[str, Callable[..., Expansion] | str | None]] = [
    (
        rf"([$£€₹¥]|\bRs\.?) ?({NUMBER})(\.\d+)?(?: ?({SCALE})\b)?",
        quantities.money,
    ),
    (r"(?<!\d)([01]?\d)(?:[:.]([0-5]\d))? ?([apAP])\.?[mM]\b", quantities.clock),
    (r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?![\d:])()", quantities.clock),
    (rf"(\d{{1,{MAX_DIGITS}}})(?i:st|nd|rd|th)\b", quantities.ordinal),
    (r"(\d{1,3}0)['’]?s\b", quantities.decade),
    (r"(?<![\d/])(?:(\d{1,2}) )?(\d{1,2})/(\d{1,2})(?![\d/])", quantities.fraction),
    (rf"({NUMBER}|(?<![\w.]))((?:\.\d+)+)", quantities.decimal),
    (f"({NUMBER})", quantities.integer),
    *SIGNS.items(),
    (rf"(?:(?<=\d)|(?<=\d ))(?i:({'|'.join(quantities.UNITS)}))\b", quantities.unit),
    (rf"(?<!{LETTER})(?<!['’])(?:{INITIALS})(?!{LETTER}|['’])", None),
]
COMPILED = [(re.compile(pattern), reader) for pattern, reader in READERS]
TOKEN = re.compile("|".join(pattern for pattern, _ in READERS))
