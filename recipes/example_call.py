"""Synthesize the caller of examples/payment_call.py, in a voice that no model is trained on.

python -m recipes.example_call VOICES
"""

import sys
from pathlib import Path
from random import Random

import numpy as np
import soundfile
import soxr

from recipes import accents
from recipes.synthesize import RATE, Kokoro

OUT = Path(__file__).parent.parent / "examples/payment_call.opus"
LINE_RATE = 8000
VOICE, ACCENT = "af_kore", "us"
GAP_SECONDS = 3.5  # longer than it takes for any turn to end
# The caller stops short, and later has to be asked for keys.
TURNS = [
    "four one five nine.",
    "four one five nine, two six seven three.",
    "the third of may, nineteen eighty four.",
    "hold on, where did i put the bill?",
    "nine thousand dollars.",
    "42*50#",
    "yes please.",
]
KEYPAD = "123456789*0#"
ROW_HERTZ, COLUMN_HERTZ = (697, 770, 852, 941), (1209, 1336, 1477)


def keyed(keys: str) -> np.ndarray:
    time = np.arange(round(0.12 * LINE_RATE)) / LINE_RATE
    pieces = []
    for row, column in (divmod(KEYPAD.index(key), len(COLUMN_HERTZ)) for key in keys):
        tones = np.sin(2 * np.pi * np.outer([ROW_HERTZ[row], COLUMN_HERTZ[column]], time))
        pieces.append(np.pad(0.15 * tones.sum(axis=0), (0, 2 * len(time))))
    return np.concatenate(pieces)


def spoken(kokoro: Kokoro, words: str) -> np.ndarray:
    samples = kokoro.speak(accents.phonemes(words, ACCENT, Random(0)), {VOICE: 1.0}, speed=0.9)
    return soxr.resample(samples, RATE, LINE_RATE)


if __name__ == "__main__":
    kokoro = Kokoro(Path(sys.argv[1]), "check")
    turns = [keyed(turn) if turn[0] in KEYPAD else spoken(kokoro, turn) for turn in TURNS]
    call = np.concatenate([np.pad(turn, (0, round(GAP_SECONDS * LINE_RATE))) for turn in turns])
    soundfile.write(OUT, call, LINE_RATE, "OPUS", format="OGG", compression_level=0.92)
