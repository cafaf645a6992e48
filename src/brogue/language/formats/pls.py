"""Pronunciation lexicons in the W3C's PLS, with phonemes in IPA or ARPAbet."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from brogue.language.expansion import GrammarError
from brogue.language.formats import MAX_BYTES, decoded
from brogue.language.formats.elements import Element, parse_xml
from brogue.language.tokens import Lexemes, key
from brogue.lexicon import Pronunciation
from brogue.util.files import read_bytes

# American and British symbols, and the nearest English sound for some that names often have.
IPA_OF = {
    "AA": "ɑ ɒ", "AE": "æ a", "AH": "ə ɐ ʌ ɵ", "AO": "ɔ", "AW": "aʊ æʊ", "AY": "aɪ ʌɪ", "EH": "ɛ e",
    "ER": "ɚ ɝ ɜ ɜr ɜɹ ɚɹ ɝɹ ø œ", "EY": "eɪ ɛɪ eː", "IH": "ɪ ᵻ ɨ", "IY": "i", "OW": "oʊ əʊ o",
    "OY": "ɔɪ oɪ", "UH": "ʊ ʏ", "UW": "u ʉ y", "B": "b", "CH": "tʃ ʧ", "D": "d ɖ", "DH": "ð",
    "F": "f", "G": "ɡ g", "HH": "h ɦ", "JH": "dʒ ʤ", "K": "k x q", "L": "l ɫ ɬ ɭ", "M": "m",
    "N": "n ɳ", "NG": "ŋ", "P": "p", "R": "ɹ r ɻ ʁ ɽ", "S": "s", "SH": "ʃ ʂ", "T": "t ɾ ʔ ʈ",
    "TH": "θ", "V": "v ʋ", "W": "w ʍ", "Y": "j", "Z": "z", "ZH": "ʒ", "N Y": "ɲ",
    "AH N": "n̩", "AH L": "l̩", "AH M": "m̩",
}  # fmt: skip
ARPABET_OF = {ipa: phones.split() for phones, ipas in IPA_OF.items() for ipa in ipas.split()}
IPA_SYMBOL = re.compile("|".join([*sorted(ARPABET_OF, key=len, reverse=True), "."]))
TIES = re.compile("[\u035c\u0361]")
ARPABET_NAMES = re.compile(r"(x-)?(arpabet|cmu(dict)?|cmu-arpabet)", re.IGNORECASE)
ARPABET_ALIASES = {"AX": "AH", "IX": "IH", "AXR": "ER", "H": "HH"}


def read_pls(path: Path, phones: Collection[str]) -> Lexemes:
    """`phones` are those that the model has."""
    top, lexemes = parse_xml(decoded(read_bytes(path, MAX_BYTES))), Lexemes()
    if top.name != "lexicon" or (top.content and not top.children("lexeme") + top.children("meta")):
        raise GrammarError("this is not a PLS lexicon: give a <lexeme> for each word", top.line)
    for lexeme in top.children("lexeme"):
        alphabet = top.attributes.get("alphabet", "ipa")
        ways = tuple(_pronunciation(one, alphabet, phones) for one in lexeme.children("phoneme"))
        aliases = tuple(alias.text for alias in lexeme.children("alias"))
        graphemes = [key(one.text) for one in lexeme.children("grapheme")]
        if not (graphemes and all(graphemes) and ways + aliases):
            problem = "a <lexeme> needs a <grapheme>, and a <phoneme> or an <alias>"
            raise GrammarError(problem, lexeme.line)
        for grapheme in graphemes:
            if ways:
                earlier = lexemes.pronunciations.get(grapheme, ())
                lexemes.pronunciations[grapheme] = tuple(dict.fromkeys(earlier + ways))
            if aliases:
                lexemes.aliases[grapheme] = lexemes.aliases.get(grapheme, ()) + aliases
    return lexemes


def _pronunciation(phoneme: Element, alphabet: str, known: Collection[str]) -> Pronunciation:
    alphabet = phoneme.attributes.get("alphabet", alphabet)
    if alphabet.lower() == "ipa":
        phones = _from_ipa(phoneme.text)
    elif ARPABET_NAMES.fullmatch(alphabet):
        bare = re.sub("[012.]", " ", phoneme.text.upper()).split()
        phones = [ARPABET_ALIASES.get(phone, phone) for phone in bare]
    else:
        raise GrammarError(f"the alphabet is ipa or x-arpabet, not {alphabet!r}", phoneme.line)
    if unknown := [phone for phone in phones or [""] if phone not in known]:
        problem = f"the model has no phone for {unknown[0]!r} in {phoneme.text.strip()!r}"
        raise GrammarError(f"{problem}: write the nearest sound that it has", phoneme.line)
    return Pronunciation(tuple(phones))


def _from_ipa(text: str) -> list[str]:
    """Stress, length, syllables and diacritics are dropped."""
    plain = TIES.sub("", unicodedata.normalize("NFD", text.replace("ç", "h").replace(":", "ː")))
    symbols = IPA_SYMBOL.findall(plain)
    sounds = (one for one in symbols if unicodedata.category(one[0]) in ("Ll", "Lo", "Lu", "Nd"))
    return [phone for sound in sounds for phone in ARPABET_OF.get(sound, [sound])]
