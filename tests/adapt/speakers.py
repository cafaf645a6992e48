"""A toy language whose phones are pairs of tones, spoken natively or with an accent."""

import json
import zlib
from pathlib import Path

import numpy as np
import soundfile

from brogue.lexicon import Lexicon, Pronunciation

RATE = 8000
TONES = {
    "AA": (700, 1200),
    "IY": (300, 2300),
    "OW": (500, 900),
    "EH": (550, 1800),
    "S": (2600, 3300),
    "T": (1700, 3000),
    "N": (250, 1400),
    "K": (1100, 2100),
}
WORDS = {
    "see": "S IY",
    "so": "S OW",
    "tea": "T IY",
    "toe": "T OW",
    "knee": "N IY",
    "no": "N OW",
    "cot": "K AA T",
    "not": "N AA T",
    "net": "N EH T",
    "neck": "N EH K",
    "sock": "S AA K",
    "set": "S EH T",
}
LEXICON = Lexicon({word: (Pronunciation(tuple(way.split())),) for word, way in WORDS.items()})


def said(word: str, accented: bool) -> list[tuple[float, float]]:
    """The accent moves two phones onto others' ground, and turns "set" into "sest"."""
    phones = WORDS[word].split()
    if not accented:
        return [TONES[phone] for phone in phones]
    if word == "set":
        phones = ["S", "EH", "N", "T"]
    moved = TONES | {"EH": (660, 1330), "S": (1900, 3050)}
    return [moved[phone] for phone in phones]


def spoken(words: list[str], accented: bool, pitch: float, rng: np.random.Generator) -> np.ndarray:
    parts = [np.zeros(rng.integers(800, 1600))]
    for word in words:
        for tones in said(word, accented):
            time = np.arange(rng.integers(600, 1000)) / RATE
            wobble = pitch * rng.normal(1, 0.025, (2, 1))
            parts.append(0.2 * np.sin(2 * np.pi * wobble * np.outer(tones, time)).sum(axis=0))
        parts.append(np.zeros(rng.integers(200, 900)))
    samples = np.concatenate([*parts, np.zeros(800)])
    return samples + rng.normal(0, 0.02, len(samples))


def write_corpus(
    folder: Path, speakers: int, clips: int, accented: bool, words: tuple[str, ...] = tuple(WORDS)
) -> Path:
    """A manifest with this many clips of each speaker. The folder's name seeds them."""
    rng = np.random.default_rng(zlib.crc32(folder.name.encode()))
    folder.mkdir(parents=True)
    rows = []
    for speaker, pitch in enumerate(rng.normal(1, 0.015, speakers)):
        for clip in range(clips):
            name, text = f"{speaker}-{clip}.wav", rng.choice(words, 6).tolist()
            soundfile.write(folder / name, spoken(text, accented, pitch, rng), RATE)
            rows.append({"audio_filepath": name, "text": " ".join(text), "speaker": f"s{speaker}"})
    return write_rows(folder / "clips.jsonl", rows)


def read_rows(manifest: Path) -> list[dict]:
    return [json.loads(line) for line in manifest.read_text().splitlines()]


def write_rows(manifest: Path, rows: list[dict]) -> Path:
    manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return manifest
