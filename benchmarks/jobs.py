"""Some recordings to recognize, and how Python does it: with Brogue, or with a peer.

Each function prepares, and returns the work to time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import soundfile

from benchmarks.measuring import Work
from benchmarks.peers import PEERS
from brogue import Recognizer, audio
from brogue.corpus import Utterance
from brogue.model import SAMPLE, load_model, load_system

FRAME = 160  # samples in 20 ms
PEER_RATE = 16000


@dataclass(frozen=True)
class Job:
    files: Sequence[Path]
    model: str = "default"
    grammar: str | Path = "digits"  # a path is a phrase list
    lm: Path | None = None

    @property
    def compiles(self) -> bool:
        """Whether compiling the grammar is part of the work, which then runs only once."""
        return isinstance(self.grammar, Path) or self.lm is not None

    @property
    def options(self) -> list[object]:
        language = ["--lm", self.lm] if self.lm else ["--grammar", self.grammar]
        return ["--model", self.model, *language]


def frames(file: Path) -> list[bytes]:
    pcm = soundfile.read(file, dtype="int16")[0]
    return [pcm[start : start + FRAME].tobytes() for start in range(0, len(pcm), FRAME)]


def recognizing(job: Job) -> Work:
    model = load_system(job.model)
    Recognizer(model).warm_up()
    build = partial(Recognizer, model, job.grammar, job.lm)
    built = None if job.compiles else build()

    def work() -> None:
        recognizer = built or build()
        for file in job.files:
            recognizer.recognize(file)

    return work


def streaming(job: Job) -> Work:
    recognizer = Recognizer(job.model, job.grammar)
    recognizer.warm_up()
    calls = [frames(file) for file in job.files]

    def work() -> None:
        for call in calls:
            session = recognizer.session()
            for frame in call:
                session.feed(frame)
            session.finish()

    return work


def aligning(clips: Sequence[Utterance]) -> Work:
    from brogue.align import align_corpus

    model = load_model("default")
    list(align_corpus(model, clips[:1]))
    return lambda: list(align_corpus(model, clips))


def peer_recognizing(name: str, job: Job) -> Work:
    recognize = PEERS[name]()
    recognize(Path(str(SAMPLE)))
    return lambda: [recognize(file) for file in job.files]


def pocketsphinx_with_phrases(job: Job) -> Work:
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, loglevel="FATAL")
    phrases = filter(partial(_is_known, decoder), Path(job.grammar).read_text().splitlines())
    grammar = f"#JSGF V1.0; grammar names; public <name> = {' | '.join(phrases)};"

    def work() -> None:
        decoder.add_jsgf_string("names", grammar)
        decoder.activate_search("names")
        for file in job.files:
            _decode(decoder, file)

    return work


def pocketsphinx_aligning(clips: Sequence[Utterance]) -> Work:
    """Words and then phones, which take it a pass each."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")

    def work() -> None:
        for clip in clips:
            decoder.set_align_text(" ".join(filter(decoder.lookup_word, clip.words)))
            _decode(decoder, clip.audio)
            if decoder.hyp():
                decoder.set_alignment()
                _decode(decoder, clip.audio)

    return work


def _is_known(decoder: Any, phrase: str) -> bool:
    return all(map(decoder.lookup_word, phrase.split()))


def _decode(decoder: Any, file: Path) -> None:
    decoder.start_utt()
    decoder.process_raw(
        (audio.load(file, PEER_RATE) * 32767).astype("<i2").tobytes(), full_utt=True
    )
    decoder.end_utt()
