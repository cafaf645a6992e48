"""Synthesize the bundled sample and the tests' recordings, in voices that no model is trained on.

python -m recipes.sample VOICES
"""

import re
import sys
from pathlib import Path
from random import Random

import soundfile
import soxr

from brogue.corpus import Utterance
from brogue.lexicon.numbers import DIGIT_WORDS
from brogue.model import load_model
from recipes import accents
from recipes.cutting import single_words
from recipes.synthesize import RATE, Kokoro

ROOT = Path(__file__).parent.parent
SPEECH = ROOT / "tests/fixtures/speech"
SAMPLE = ("oh two oh, seven nine four six, double oh one.", "indian", "hf_beta")
FIXTURES = [
    ("um, it's four one five, thanks.", "us", "af_kore"),
    ("eight hundred, twenty three forty.", "us", "am_liam"),
    ("sorry, what?", "uk", "bm_lewis"),
    ("can i speak to an agent please?", "indian", "hf_beta"),
    ("um, yes please.", "indian", "hm_psi"),
    ("bravo seven kilo two.", "uk", "bm_lewis"),
    ("technical support.", "us", "af_kore"),
    *((f"four one, {word}, four two five.", "us", "am_liam") for word in ("no", "sorry", "wait")),
    ("please ring me back on four nine two six.", "uk", "bf_lily"),
]


def record(kokoro: Kokoro, prompt: str, accent: str, voice: str, path: Path) -> None:
    samples = kokoro.speak(accents.phonemes(prompt, accent, Random(0)), {voice: 1.0}, speed=0.95)
    soundfile.write(path, soxr.resample(samples, RATE, 8000), 8000, "ULAW")


def record_digits(kokoro: Kokoro) -> None:
    """Kokoro says single words badly, so these are cut from a count."""
    path = SPEECH / "count.wav"
    record(kokoro, ". ".join(DIGIT_WORDS) + ".", "us", "af_kore", path)
    count = Utterance(path.stem, path, tuple(DIGIT_WORDS), soundfile.info(path).duration, "af_kore")
    for digit in single_words(load_model("default"), [count]):
        soundfile.write(SPEECH / f"{digit.words[0]}.wav", digit.samples(8000), 8000, "ULAW")
    path.unlink()


if __name__ == "__main__":
    kokoro = Kokoro(Path(sys.argv[1]), "check")
    record(kokoro, *SAMPLE, ROOT / "src/brogue/data/sample.wav")
    record_digits(kokoro)
    for prompt, accent, voice in FIXTURES:
        name = "-".join(re.findall("[a-z]+", prompt.replace("'", "")))
        record(kokoro, prompt, accent, voice, SPEECH / f"{name}.wav")
