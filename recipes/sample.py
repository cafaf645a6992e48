"""Synthesize the bundled sample, in a voice that no model is trained on.

python -m recipes.sample VOICES src/brogue/data/sample.wav
"""

import sys
from pathlib import Path
from random import Random

import soundfile
import soxr

from recipes import accents
from recipes.synthesize import RATE, Kokoro

PROMPT = "oh two oh, seven nine four six, double oh one."

if __name__ == "__main__":
    voices, out = map(Path, sys.argv[1:])
    phonemes = accents.phonemes(PROMPT, "uk", Random(0))
    samples = Kokoro(voices, "check").speak(phonemes, {"bf_lily": 1.0}, speed=0.95)
    soundfile.write(out, soxr.resample(samples, RATE, 8000), 8000, "ULAW")
