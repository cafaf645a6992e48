"""Enrolment: fit one speaker's features to the model by fMLLR, with no transcripts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from brogue.acoustic.features.transformed import Transformed, affine
from brogue.adapt.tempo import paced
from brogue.adapt.validation import RETRY_BEAMS
from brogue.errors import BrogueError
from brogue.model import Model
from brogue.search.graph import Graph
from brogue.train.estimate.alignment import Alignment, best_path
from brogue.train.estimate.fmllr import Fmllr
from brogue.util.parallel import each

MIN_SECONDS = 5  # of speech
MAX_FRAMES = 30_000  # a transform has too few numbers to gain from more
ROUNDS = 2  # of recognizing and then estimating
STEPS = 2  # of EM in each
MAX_ACTIVE = 700  # a few more wrong words hardly move the transform


class TooLittleSpeechError(BrogueError):
    pass


def for_speaker(model: Model, graph: Graph, recordings: Iterable[np.ndarray]) -> Model:
    """The model, for the one speaker of these samples and for nobody else.

    What is recognized stands in for transcripts, so the graph must cover the speech.
    """
    mixtures = model.speaker_adaptive or model.mixtures
    clips = list(_first_frames(map(model.front_end, recordings)))
    fmllr, transform = Fmllr(mixtures), Fmllr.identity(mixtures)
    fitted = model = replace(model, speaker_adaptive=None)
    for _ in range(ROUNDS):
        heard = _recognized(fitted, graph, [affine(transform, clip) for clip in clips])
        features, states = np.concatenate(clips), model.speech_only(heard.states)
        for _ in range(STEPS):
            transform = fmllr.improved(transform, features, states)
        fitted = paced(replace(model, scorer=mixtures), heard)
    return replace(fitted, front_end=Transformed(model.front_end, transform))


def _first_frames(clips: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    room = MAX_FRAMES
    for clip in clips:
        yield clip[:room]
        if (room := room - len(clip)) <= 0:
            return


def _recognized(model: Model, graph: Graph, clips: list[np.ndarray]) -> Alignment:
    options = replace(model.decoder_options, max_active=MAX_ACTIVE)
    rough = replace(model, decoder_options=options, tree_statistics=None)
    beams = (options.beam, RETRY_BEAMS * options.beam)  # a far voice loses the most paths
    search = partial(best_path, rough, graph, beams=beams, traces_states=True)
    paths = [*each(search, clips, label="Listening")]
    frames = sum(np.count_nonzero(model.speech_only(path.states) >= 0) for path in paths if path)
    if (seconds := frames * model.frame_seconds) < MIN_SECONDS:
        raise TooLittleSpeechError(
            f"the recordings hold {seconds:.1f} s of recognized speech: "
            f"give at least {MIN_SECONDS} s, and a grammar that covers it"
        )
    return Alignment.from_paths(paths, np.array([len(clip) for clip in clips]))
