"""Test each speaker with a model that was first fitted to that speaker's own clips."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from brogue.adapt.fmllr import TooLittleSpeechError, for_speaker
from brogue.corpus import Utterance
from brogue.errors import BrogueError, some
from brogue.evaluation.references import RecognizerFor
from brogue.model import Model
from brogue.recognition.recognizer import Recognizer

log = logging.getLogger(__name__)


def with_enrolment(recognizer_for: RecognizerFor, utterances: Sequence[Utterance]) -> RecognizerFor:
    """Enrol each speaker, once for each grammar. The transcripts play no part."""
    clips: dict[tuple[str, Recognizer], list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        with suppress(BrogueError):  # a bad grammar is reported when its row is tested
            clips[utterance.speaker, recognizer_for(utterance)].append(utterance)
    fitted = {(speaker, usual): _enrolled(usual, own) for (speaker, usual), own in clips.items()}
    if missed := sorted({speaker for (speaker, _), one in fitted.items() if one is None}):
        log.warning("These speakers say too little to be enrolled: %s", some(missed))

    def enrolled_for(utterance: Utterance) -> Recognizer:
        usual = recognizer_for(utterance)
        return fitted.get((utterance.speaker, usual)) or usual

    return enrolled_for


def _enrolled(usual: Recognizer, clips: Sequence[Utterance]) -> Recognizer | None:
    grammar, *others = usual.grammars.values()
    if others or not isinstance(usual.model, Model):
        raise BrogueError("enrolling takes a single model and one grammar: give one of each")
    if grammar.graph is None:  # it takes only keys
        return usual
    try:
        model = for_speaker(usual.model, grammar.graph, _readable(clips, usual.sample_rate))
    except TooLittleSpeechError:
        return None
    return Recognizer(model, grammar, threshold=usual.threshold)


def _readable(clips: Sequence[Utterance], rate: int) -> Iterator[np.ndarray]:
    for clip in clips:
        with suppress(BrogueError):  # bad audio is reported when its row is tested
            yield clip.samples(rate)
