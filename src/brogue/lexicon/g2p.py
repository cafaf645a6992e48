"""Guess an English word's phones from its spelling, with eSpeak NG from the g2p extra."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

_IPA_OF = {
    "AA": "ɑ ɒ", "AE": "æ a", "AH": "ə ɐ ʌ", "AO": "ɔ o", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ",
    "ER": "ɚ ɜ ɚɹ ɜɹ", "EY": "eɪ e", "IH": "ɪ ᵻ", "IY": "i", "OW": "oʊ", "OY": "ɔɪ", "UH": "ʊ",
    "UW": "u", "B": "b", "CH": "tʃ", "D": "d", "DH": "ð", "F": "f", "G": "ɡ", "HH": "h ç",
    "JH": "dʒ", "K": "k x", "L": "l ɬ", "M": "m", "N": "n", "NG": "ŋ", "P": "p", "R": "ɹ r ɹɹ",
    "S": "s", "SH": "ʃ", "T": "t ɾ ʔ", "TH": "θ", "V": "v", "W": "w", "Y": "j", "Z": "z",
    "ZH": "ʒ", "AH N": "n̩",
}  # fmt: skip
ARPABET_OF = {ipa: phones.split() for phones, ipas in _IPA_OF.items() for ipa in ipas.split()}
LONGEST_SYMBOL = re.compile("|".join(sorted(ARPABET_OF, key=len, reverse=True)))
STRESS_AND_LENGTH = re.compile("[ˈˌː_]")
LONGEST_WORD = 100  # letters

_ESPEAK_LOCK = threading.Lock()  # the library keeps its state in globals


@cache
def is_installed() -> bool:
    return all(map(find_spec, ["phonemizer", "espeakng_loader"]))


@lru_cache(maxsize=1 << 17)
def guess(word: str) -> tuple[str, ...]:
    """ARPAbet phones; none without the extra, or for a word that is not in Latin letters."""
    if not (_is_latin(word) and len(word) <= LONGEST_WORD and is_installed()):
        return ()
    with _ESPEAK_LOCK:
        ipa = _espeak().text_to_phonemes(word)
    symbols = LONGEST_SYMBOL.findall(STRESS_AND_LENGTH.sub("", ipa))
    return tuple(phone for symbol in symbols for phone in ARPABET_OF[symbol])


def _is_latin(word: str) -> bool:
    return all(sign == "'" or unicodedata.name(sign, "").startswith("LATIN") for sign in word)


@cache
def _espeak() -> Any:
    import espeakng_loader
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
    espeak = EspeakWrapper()
    espeak.set_voice("en-us")
    return espeak
