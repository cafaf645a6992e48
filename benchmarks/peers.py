"""Other recognizers, each as a function from an audio file to its digits, on one thread."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from brogue import audio
from brogue.language.english import ENGLISH
from brogue.lexicon.numbers import DIGIT_NAMES

Peer = Callable[[Path], str]

RATE = 16000
# Where Debian's pocketsphinx-testdata puts it.
TIDIGITS = Path(os.environ.get("TIDIGITS_MODEL", "/usr/share/pocketsphinx/test/data/tidigits"))
DIGIT_LOOP = """#JSGF V1.0; grammar digits;
public <digits> = (zero | oh | one | two | three | four | five | six | seven | eight | nine)+;"""
# A peer that writes free text is given its numerals and homophones.
SPELLINGS = DIGIT_NAMES | {"to": "two", "too": "two", "for": "four", "won": "one", "ate": "eight"}


def pocketsphinx(**model: str) -> Peer:
    from pocketsphinx import Decoder

    # The best of the settings tried for digit strings.
    decoder = Decoder(lm=None, bestpath=False, wip=1e-3, silprob=0.1, loglevel="FATAL", **model)
    decoder.add_jsgf_string("digits", DIGIT_LOOP)
    decoder.activate_search("digits")

    def recognize(path: Path) -> str:
        pcm = (audio.load(path, RATE).clip(-1, 1) * 32767).astype(np.int16)
        decoder.start_utt()
        decoder.process_raw(pcm.tobytes(), full_utt=True)
        decoder.end_utt()
        return _digits(heard.hypstr if (heard := decoder.hyp()) else "")

    return recognize


def whisper(size: str) -> Peer:
    """Greedy, unprompted and in int8. WHISPER_MODELS may name a folder of converted models."""
    from faster_whisper import WhisperModel

    source = os.path.join(os.environ.get("WHISPER_MODELS", ""), size)  # noqa: PTH118
    model = WhisperModel(source, "cpu", compute_type="int8", cpu_threads=1)

    def recognize(path: Path) -> str:
        segments, _ = model.transcribe(
            audio.load(path, RATE), "en", beam_size=1, temperature=0, without_timestamps=True
        )
        return _digits(" ".join(segment.text for segment in segments))

    return recognize


def _digits(text: str) -> str:
    tokens = re.findall(r"[a-z]+|\d", text.lower())
    return ENGLISH.digits_of(SPELLINGS.get(token, token) for token in tokens)


PEERS: dict[str, Callable[[], Peer]] = {
    "PocketSphinx TIDIGITS": partial(
        pocketsphinx, hmm=str(TIDIGITS / "hmm"), dict=str(TIDIGITS / "lm" / "tidigits.dic")
    ),
    "PocketSphinx en-us": pocketsphinx,
    "faster-whisper base": partial(whisper, "base"),
    "faster-whisper small": partial(whisper, "small"),
}
