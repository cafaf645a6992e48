"""The tone language, spoken with an accent."""

import json
from pathlib import Path
from unittest.mock import patch

import numpy as np

from brogue.adapt.validation import Validator
from brogue.corpus import read_corpus
from brogue.evaluation.metrics import Errors
from brogue.language.automaton import WordAutomaton
from brogue.lexicon import Pronunciation
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import workspace_for
from tests.fixtures import tones

MOVED = {"i": (600, 1400), "ö": (1000, 1800)}  # the usual accent says "i" nearly as "a"


def write_corpus(folder: Path, speakers: int, clips: int, words=tones.WORDS, **said: str) -> Path:
    """A manifest with this many clips of each speaker. `said` respells words, as another accent."""
    rng = np.random.default_rng([speakers, clips])
    entries = {word: (Pronunciation(tuple(way)),) for word, way in (said or {"sto": "stö"}).items()}
    with patch.dict(tones.TONES, {} if said else MOVED), patch.dict(tones.LEXICON.entries, entries):
        rows = [
            tones.write_clip(folder / f"{speaker}-{clip}.wav", rng.choice(words, 5), rng, pitch)[0]
            | {"speaker": f"s{speaker}"}
            for speaker, pitch in enumerate(rng.uniform(0.97, 1.03, speakers))
            for clip in range(clips)
        ]
    return tones.write_manifest(folder / "clips.jsonl", rows)


def read_rows(manifest: Path) -> list[dict]:
    """With paths that hold in any folder."""
    rows = map(json.loads, manifest.read_text().splitlines())
    return [row | {"audio_filepath": str(manifest.parent / row["audio_filepath"])} for row in rows]


def word_error(model, manifest: Path) -> float:
    with workspace_for(None) as workspace:
        corpus = prepare(read_corpus(manifest), model.front_end, workspace)
        return sum(Validator(corpus, WordAutomaton.loop(tones.WORDS))(model), Errors()).token_error
