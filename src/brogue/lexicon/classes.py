"""The ARPAbet phones, and the phonetic classes that a context tree asks about."""

from collections.abc import Iterable

_MEMBERS = {
    "vowel": "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW",
    "front vowel": "AE EH EY IH IY",
    "central vowel": "AH ER",
    "back vowel": "AA AO OW UH UW",
    "high vowel": "IH IY UH UW",
    "mid vowel": "AH EH ER EY OW",
    "low vowel": "AA AE AO AW AY",
    "rounded vowel": "AO OW OY UH UW",
    "tense vowel": "AA AO EY IY OW UW",
    "lax vowel": "AE AH EH IH UH",
    "diphthong": "AW AY EY OW OY",
    "starts high front": "IH IY Y",
    "ends high front": "AY EY IY OY Y",
    "ends rounded": "AW OW UW W",
    "starts open": "AA AE AH AW AY",
    "starts mid front": "AE EH EY",
    "starts mid back": "AO OW OY",
    "consonant": "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH",
    "voiced consonant": "B D DH G JH L M N NG R V W Y Z ZH",
    "voiceless": "CH F HH K P S SH T TH",
    "obstruent": "B CH D DH F G JH K P S SH T TH V Z ZH",
    "voiced obstruent": "B D DH G JH V Z ZH",
    "sonorant consonant": "L M N NG R W Y",
    "stop": "B D G K P T",
    "voiced stop": "B D G",
    "voiceless stop": "K P T",
    "affricate": "CH JH",
    "fricative": "DH F HH S SH TH V Z ZH",
    "voiced fricative": "DH V Z ZH",
    "voiceless fricative": "F HH S SH TH",
    "weak fricative": "DH F TH V",
    "sibilant": "CH JH S SH Z ZH",
    "nasal": "M N NG",
    "approximant": "L R W Y",
    "liquid": "L R",
    "glide": "W Y",
    "rhotic": "ER R",
    "dark": "L W",
    "labial": "B F M P V W",
    "bilabial": "B M P",
    "labiodental": "F V",
    "coronal": "CH D DH JH L N R S SH T TH Z ZH",
    "dental": "DH TH",
    "alveolar": "D L N S T Z",
    "alveolar stop": "D T",
    "alveolar fricative": "S Z",
    "postalveolar": "CH JH SH ZH",
    "velar": "G K NG",
}

PHONETIC_CLASSES = {name: frozenset(phones.split()) for name, phones in _MEMBERS.items()}
ARPABET = PHONETIC_CLASSES["vowel"] | PHONETIC_CLASSES["consonant"]


def without_stress(phones: Iterable[str]) -> tuple[str, ...]:
    """ARPAbet in one spelling: upper case, with no stress digits."""
    return tuple(phone.upper().rstrip("012") for phone in phones)
