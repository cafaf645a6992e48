"""What is timed: each feature, the ways to use it, and its usual size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from benchmarks import clients, jobs
from benchmarks.inputs import Inputs
from benchmarks.jobs import Job
from benchmarks.measuring import Cost, at_command_line, in_python

Measure = Callable[[int], Cost]  # at a size
PYTHON, STREAM, COMMAND, UPLOAD, CALL = "Python", "Python, live", "command", "upload", "WebSocket"
WAYS: dict[str, Callable[[Job], Cost]] = {
    PYTHON: lambda job: in_python(partial(jobs.recognizing, job), repeat=not job.compiles),
    STREAM: lambda job: in_python(partial(jobs.streaming, job), repeat=True),
    COMMAND: lambda job: at_command_line("recognize", *job.options, *job.files),
    UPLOAD: clients.as_uploads,
    CALL: clients.as_calls,
}
NO_GAIN = "adapting did not help"  # the work was done all the same


@dataclass(frozen=True)
class Case:
    feature: str
    way: str
    size: int
    unit: str
    measure: Measure
    peer: tuple[str, Measure] | None = None
    batch_size: int | None = None  # at which a batch command runs on one core and on two

    @property
    def name(self) -> str:
        return f"{self.feature}: {self.way}"


def all_cases(inputs: Inputs, digit_peer: str) -> list[Case]:
    return [*_recognition(inputs, digit_peer), *_corpus_work(inputs), *_adaptation(inputs)]


def _recognition(inputs: Inputs, digit_peer: str) -> Iterator[Case]:
    def cases(
        feature: str,
        size: int,
        unit: str,
        job: Callable[[int], Job],
        *ways: str,
        peer: tuple[str, Callable[[Job], object]] | None = None,
        batch_size: int | None = None,
    ) -> Iterator[Case]:
        def competitor(size: int) -> Cost:
            assert peer is not None
            return in_python(partial(peer[1], one := job(size)), repeat=not one.compiles)

        rivalry = peer and (peer[0], cache(competitor))
        for way in ways:
            # The peers have no command of their own, and start-up is most of a small command.
            against = None if way == COMMAND else rivalry
            measure = partial(lambda way, size: WAYS[way](job(size)), way)
            yield Case(feature, way, size, unit, measure, against, batch_size)

    def digit(length: int) -> Job:
        return Job(inputs.joined_digits(length))

    def sixteen(count: int) -> Job:
        return Job(inputs.joined_digits(16, count), grammar="digits?length=16")

    def long(model: str, minutes: int) -> Job:
        return Job([inputs.long_recording(60 * minutes)], model)

    def live(seconds: int) -> Job:
        return Job([inputs.long_recording(seconds)])

    def many(count: int) -> Job:
        return Job(inputs.short_files(count))

    def gaussian_many(count: int) -> Job:
        return replace(many(count), model="gmm")

    def names(count: int) -> Job:
        return Job(inputs.short_files(1), grammar=inputs.names(count))

    def trigram(sentences: int) -> Job:
        return Job(inputs.short_files(1), lm=inputs.trigram(sentences))

    digits = (digit_peer, partial(jobs.peer_recognizing, digit_peer))
    phrases = ("PocketSphinx en-us", jobs.pocketsphinx_with_phrases)
    yield from cases("one digit", 1, "digit", digit, PYTHON, COMMAND, UPLOAD, CALL, peer=digits)
    yield from cases("16-digit grammar", 1, "number", sixteen, PYTHON, COMMAND, UPLOAD, peer=digits)
    hour, gaussian_hour = partial(long, "default"), partial(long, "gmm")
    yield from cases("long recording", 6, "min", hour, PYTHON, COMMAND, UPLOAD, peer=digits)
    yield from cases("long recording, gmm", 6, "min", gaussian_hour, PYTHON, peer=digits)
    yield from cases("long call", 20, "s", live, STREAM, CALL, peer=digits)
    yield from cases("short files", 50, "files", many, PYTHON, UPLOAD, peer=digits)
    yield from cases("short files, gmm", 50, "files", gaussian_many, PYTHON, peer=digits)
    yield from cases("short files", 1000, "files", many, COMMAND, batch_size=10_000)
    yield from cases("short files, gmm", 1000, "files", gaussian_many, COMMAND, batch_size=10_000)
    yield from cases("phrase list", 5000, "names", names, PYTHON, COMMAND, CALL, peer=phrases)
    yield from cases("trigram", 1000, "sentences", trigram, COMMAND)


def _corpus_work(inputs: Inputs) -> Iterator[Case]:
    def manifest(name: str, seconds: int) -> Path:
        return inputs.manifest(inputs.speech(name, seconds))

    def evaluate(count: int) -> Cost:
        return at_command_line("evaluate", inputs.manifest(inputs.short_clips(count)))

    def align_with(prepare: Callable[..., object], seconds: int) -> Cost:
        return in_python(partial(prepare, inputs.speech("librispeech/train", seconds)), repeat=True)

    def align(minutes: int) -> Cost:
        speech = manifest("librispeech/train", 60 * minutes)
        return at_command_line("align", speech, "--force", "--out", inputs.new_path())

    def train(kind: str, corpus: str, seconds: int, *options: object) -> Cost:
        speech = manifest(corpus, seconds)
        return at_command_line("train", kind, speech, "--out", inputs.new_path(), *options)

    def train_neural(steps: int) -> Cost:
        return train("neural", "an4/train", 30 * steps, "--steps", steps)

    def train_lm(sentences: int) -> Cost:
        return at_command_line("train", "lm", inputs.text(sentences), "--out", inputs.new_path())

    def compare(seconds: int) -> Cost:
        # Only the time matters here, so any two groups of speakers will do for accents.
        clips = inputs.speech("audiomnist/train", seconds)
        first = sorted({clip.speaker for clip in clips})[::2]
        clips = [replace(clip, accent="a" if clip.speaker in first else "b") for clip in clips]
        speech, test = inputs.manifest(clips), inputs.manifest(clips[::10])
        return at_command_line("compare", speech, "--test", test)

    competitor = ("PocketSphinx en-us", partial(align_with, jobs.pocketsphinx_aligning))
    digits = partial(train, "digits", "audiomnist/train")
    phones = partial(train, "phones", "librispeech/train")
    yield Case("evaluate", COMMAND, 200, "files", evaluate, batch_size=10_000)
    yield Case("align", PYTHON, 30, "s", partial(align_with, jobs.aligning), competitor)
    yield Case("align", COMMAND, 4, "min", align, batch_size=40)
    yield Case("train digits", COMMAND, 60, "s", digits, batch_size=3600)
    yield Case("train phones", COMMAND, 120, "s", phones, batch_size=3600)
    yield Case("train neural", COMMAND, 1, "step", train_neural)
    yield Case("train lm", COMMAND, 5000, "sentences", train_lm)
    yield Case("compare", COMMAND, 60, "s", compare)


def _adaptation(inputs: Inputs) -> Iterator[Case]:
    @cache
    def native_model() -> Path:
        speech, model = inputs.manifest(inputs.speech("librispeech/train", 300)), inputs.new_path()
        at_command_line("train", "phones", speech, "--out", model)
        return model

    def accented(seconds: int) -> Path:
        return inputs.manifest(inputs.speech("speechocean/adapt", seconds))

    def adapt_gaussians(seconds: int) -> Cost:
        options = ("--model", native_model(), "--out", inputs.new_path())
        return at_command_line("adapt", accented(seconds), *options, excuse=NO_GAIN)

    def adapt_network(seconds: int) -> Cost:
        speech = inputs.manifest(inputs.speech("audiomnist/train", seconds))
        return at_command_line("adapt", speech, "--out", inputs.new_path(), excuse=NO_GAIN)

    def enroll(seconds: int) -> Cost:
        files = [clip.audio for clip in inputs.speech("audiomnist/train", seconds)]
        return at_command_line("enroll", *files, "--out", inputs.new_path())

    def contexts(seconds: int) -> Cost:
        return at_command_line("contexts", accented(seconds), "--model", native_model())

    yield Case("adapt by MAP, MLLR and PDTS", COMMAND, 60, "s", adapt_gaussians, batch_size=3000)
    yield Case("adapt the network", COMMAND, 20, "s", adapt_network)
    yield Case("enroll", COMMAND, 20, "s", enroll)
    yield Case("contexts", COMMAND, 60, "s", contexts)
