"""Write a prompt in Kokoro's phonemes, as a speaker with an accent would say it."""

import re
from random import Random

from brogue.lexicon.cmudict import stressed_pronunciations

# Kokoro writes the diphthongs as capitals: A = eɪ, I = aɪ, O = oʊ, Q = əʊ, W = aʊ, Y = ɔɪ.
SYMBOLS = dict(
    pair.split(":")
    for pair in """AA:ɑ AE:æ AH:ʌ AH0:ə AO:ɔ AW:W AY:I B:b CH:ʧ D:d DH:ð EH:ɛ ER:ɜɹ ER0:əɹ EY:A F:f
    G:ɡ HH:h IH:ɪ IY:i JH:ʤ K:k L:l M:m N:n NG:ŋ OW:O OY:Y P:p R:ɹ S:s SH:ʃ T:t TH:θ UH:ʊ UW:u V:v
    W:w Y:j Z:z ZH:ʒ""".split()
)
STRESS = {"1": "ˈ", "2": "ˌ"}
VOWEL = "[ˈˌ]?[ɑæʌəɔWIɛɜAɪiOYʊuQeoaɒ]"
NON_RHOTIC = (f"ɹ(?!{VOWEL})", "ː")
# English voices aspirate P, T and K whatever is written, but they do not after S or before a vowel
# with no stress mark.
UNASPIRATED = [("^([ptk])ˈ", r"\1", 0.5)]
# A last consonant is released into a breath or a vowel, mostly before a pause.
RELEASES = ["ə", "ə", "ᵊ", "ʊ", "ɯ", "h", "ʰ"]
RELEASING_SHARE = {"us": 0.15, "uk": 0.15, "au": 0.1}  # of the speakers; of other accents, 0.4

# Each rule is (pattern, replacement, share of that accent's speakers who follow it).
ACCENTS: dict[str, list[tuple[str, str, float]]] = {
    "us": [("(?<=[Aɹ])t(?=i)", "T", 0.8), ("ˈɪɹO", "ˈiɹO", 0.4), ("t$", "ʔ", 0.15)],
    "uk": [
        (*NON_RHOTIC, 1.0), ("O", "Q", 1.0), ("ɑ(?!ː)", "ɒ", 1.0), ("ˈɪɹ", "ˈɪəɹ", 0.8),
        ("([iuɔ])(?!ː)", r"\1ː", 0.9), ("θ", "f", 0.15), ("t$", "ʔ", 0.2), ("ʌ", "ʊ", 0.2),
    ],
    "au": [
        (*NON_RHOTIC, 1.0), ("I", "ɑɪ", 0.7), ("A", "æɪ", 0.7), ("O", "Q", 1.0), ("ɛ", "e", 0.7),
        ("ɔ", "o", 0.7), ("ʌ", "ɐ", 0.7),
    ],
    "indian": [
        *UNASPIRATED, ("^ˈɛ(?=[flmnsk])", "jˈɛ", 0.25), ("^ˈAʧ", "hˈAʧ", 0.3),
        ("t", "ʈ", 0.6), ("d", "ɖ", 0.6), ("θ", "t", 0.8), ("ð", "d", 0.8), ("[wv]", "ʋ", 0.6),
        ("z(?=ˈ)", "ʤ", 0.4), ("ˈɪɹ", "ˈiːɹ", 0.8), ("A", "eː", 0.8), ("[Oɔ]", "oː", 0.8),
        (*NON_RHOTIC, 0.4), ("ɹ", "ɾ", 0.8), ("^ˈe", "jˈe", 0.15), ("f(?=ˈ)", "pʰ", 0.1),
        ("ʌ", "a", 0.3), ("^s(?=ˈ)", "ʃ", 0.05), ("i$", "iː", 0.5), ("I", "aːɪ", 0.25),
        ("ɑ(?!ː)", "aː", 0.5), ("ˈɛ", "ˈe", 0.3), ("(?<=ˈ[ɛe])l$", "lː", 0.15),
    ],
    "mandarin": [
        ("θ", "s", 0.6), ("v(?=ə)", "w", 0.6), ("v$", "f", 0.5), ("ɪ", "i", 0.6),
        (*NON_RHOTIC, 0.6), ("([tfv]|ks)$", r"\1ə", 0.35), ("n$", "ŋ", 0.3), ("ʌ", "a", 0.5),
        ("z", "ʣ", 0.3), ("(?<=i)ɹ", "l", 0.2), ("(?<=I)[nv]$", "", 0.15),
    ],
    "spanish": [
        ("θ", "t", 0.5), ("z", "s", 0.9), ("ɪ", "i", 0.9), ("v(?=ə)", "β", 0.7), ("v$", "f", 0.6),
        ("ɹ", "ɾ", 0.8), ("ʌ", "a", 0.7), ("[Oɔ]", "o", 0.8), ("[əɛ]", "e", 0.7),
    ],
    "european": [
        ("θ", "s", 0.4), ("θ", "f", 0.3), (*NON_RHOTIC, 0.5), ("ɹ", "ʁ", 0.4), ("w", "v", 0.3),
        ("v$", "f", 0.6), ("ɪ", "i", 0.5), ("O", "o", 0.5), ("ʌ", "a", 0.5), ("^z", "s", 0.3),
    ],
}  # fmt: skip


def phonemes(prompt: str, accent: str, rng: Random) -> str:
    """One speaker keeps the same habits for the whole prompt."""
    habits = [(old, new) for old, new, share in ACCENTS[accent] if rng.random() < share]
    releases = rng.random() < RELEASING_SHARE.get(accent, 0.4)
    release = rng.choice(RELEASES)

    def say(word: re.Match[str]) -> str:
        sounds = "".join(_symbol(phone) for phone in stressed_pronunciations(word[0])[0])
        for old, new in habits:
            sounds = re.sub(old, new, sounds)
        is_last = not prompt.startswith(" ", word.end())
        if releases and sounds[-1] in "vʋftʈdɖn" and rng.random() < (0.8 if is_last else 0.25):
            sounds += release * (sounds[-1] != "n" or release in "əᵊ")
        return sounds

    return re.sub(r"[a-z']+", say, prompt)


def _symbol(phone: str) -> str:
    return STRESS.get(phone[-1], "") + SYMBOLS.get(phone, SYMBOLS[phone.rstrip("012")])
