"""Turn written text into the words that are spoken, in any language."""

import re
import unicodedata
from functools import cache

from brogue.errors import BrogueError, some
from brogue.lexicon.numbers import DIGIT_NAMES

APOSTROPHES = re.compile("[’‘ʼ`´]")
# Letters that are more than a plain one with an accent.
UNUSUAL = dict(zip("ßæœøłđðþıħ", "ss ae oe o l d th th i h".split(), strict=True))
JOINERS = "\u200c\u200d"  # part of the spelling in Persian and in Indian scripts
# "3.5", "1,000", "9:30", "1/2", "$5" and "5%" are not said digit by digit.
QUANTITY = re.compile(r"[$£€¥₹] ?\d[\d.,]*|\d+(?:[.,:/]\d+)+|(?<!\w)(?<![.)])[-.]\d+|\d+ ?[%€°]")


def folded(text: str) -> str:
    """One spelling for text that differs only in case, apostrophes or Unicode form."""
    return unicodedata.normalize("NFC", APOSTROPHES.sub("'", text).lower())


def unaccented(text: str) -> str:
    """Lower-case text in plain letters, as far as it is Latin."""
    if text.isascii():
        return text
    parted = unicodedata.normalize("NFKD", text)
    return "".join(UNUSUAL.get(sign, sign) for sign in parted if not unicodedata.combining(sign))


def words_of(text: str) -> list[str]:
    """Lower-case words without punctuation. Numerals are read only where that is unambiguous."""
    pieces = "".join(map(_within_word, folded(text))).split()
    words = [word for piece in pieces if (word := piece.strip("'" + JOINERS))]
    numerals = [word for word in words if _has_numeral(word)]
    if not numerals:
        return words
    only_digits = all(word.isascii() and word.isdigit() for word in words)
    unclear = QUANTITY.findall(text) or [
        numeral for numeral in numerals if not only_digits and numeral not in DIGIT_NAMES
    ]
    if unclear:
        raise BrogueError(f"cannot tell how to say {some(unclear)}: write it in words")
    return [spoken for word in words for spoken in _spelled_out(word)]


@cache
def _within_word(character: str) -> str:
    """Letters, marks and digits stay, invisible formatting goes, and the rest parts words."""
    category = unicodedata.category(character)
    if category[0] in "LMN" or character in "'" + JOINERS:
        return character
    return "" if category == "Cf" and character != "\u200b" else " "


def _has_numeral(word: str) -> bool:
    return not word.isalpha() and any(unicodedata.category(sign) in ("Nd", "No") for sign in word)


def _spelled_out(word: str) -> list[str]:
    return [DIGIT_NAMES[digit] for digit in word] if word.isdigit() else [word]
