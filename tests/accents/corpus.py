"""Two accents so far apart that neither's model follows the other. Only one says "oh"."""

from tests.digits.voices import DIGITS, strings, write_corpus

ACCENTS = {"high": 1.3, "low": 0.75}
VOCABULARIES = {"high": DIGITS, "low": (*DIGITS, "oh")}


def write_accents(manifest, count, seed=0, accents=ACCENTS):
    for number, accent in enumerate(accents, seed):
        transcripts = strings(count, VOCABULARIES[accent], number)
        write_corpus(manifest, transcripts, number, {"accent": accent}, accent=ACCENTS[accent])
    return manifest
