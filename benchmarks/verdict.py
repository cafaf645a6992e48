"""Right answers refused and wrong ones accepted, under each kind of grammar and each fault.

python -m benchmarks.verdict CORPORA [--model M] [--plot FILE.png]

No speaker here, and no recording of the orders or of names against a list, was in the fit.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks import sets
from brogue import Recognizer
from brogue.cli.output import print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.report import Table, new_figure
from brogue.language.base import kind_of
from brogue.language.english.fillers import CORRECTIONS
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model, load_model
from brogue.train.augment import RATE, add_noise
from brogue.train.calibrate import Trial
from brogue.util.parallel import each
from recipes.tasks import Call, Tasks

THRESHOLD = 0.5
ANY_CONFIDENCE = 1e-9  # unlike 0, it leaves rejection on
BANDS = ((0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1.01))
QUESTIONS = ("digits", "orders", "menu", "12 sentences", "300 sentences", "names")


class Outcome(NamedTuple):
    task: str
    clip: Utterance
    is_answer: bool
    is_right: bool  # if forced into the grammar
    confidence: float  # 0 with no value

    @property
    def is_accepted(self) -> bool:
        return self.confidence >= THRESHOLD


def calls(model: Model, corpora: Path) -> Iterator[Call]:
    def read(name: str) -> list[Utterance]:
        return read_corpus(corpora / f"{name}.jsonl", needs="answer")

    tasks, noises = Tasks(model), read("noise/dev")
    strings, words = sets.digit_clips(corpora, *sets.STRINGS), read("speech-commands/dev-words")
    others = [one for one in read("common-voice/dev") if STRING_WORDS.isdisjoint(one.words)]
    yield from tasks.digits(strings + sets.digit_clips(corpora, *sets.SINGLES))
    yield from tasks.outside(words + others, "digits", "digits")
    yield from tasks.outside(noises, "digits", "noise")
    yield from tasks.damaged(strings, [one for one in words if one.words[0] in CORRECTIONS])
    if not model.lexicon.english:
        return
    accented = [
        one for one in read("speechocean/dev") if all(w in model.lexicon for w in one.words)
    ]
    yield from tasks.menus(words)
    yield from tasks.sentences(accented[::2], 12, "12 sentences")
    yield from tasks.sentences(accented[1::2], 300, "300 sentences")
    yield from tasks.names(read("spelled-names/dev"))
    for clip in read("joined-words/dev") + read("spelled-names/dev"):
        task = "letters" if kind_of(clip.grammar) in ("alphanumeric", "spelling") else "builtins"
        yield Call(clip, [Trial(tasks.grammar(clip.grammar), clip.value, task=task)])
    orders = str(corpora / "coffee-orders" / "orders.abnf")
    for number, clip in enumerate(read("coffee-orders/dev")):
        value = json.dumps(clip.slots, sort_keys=True)
        yield Call(clip, [Trial(tasks.grammar(orders), value, task="orders")])
        noise = partial(add_noise, noise=noises[number % 80].samples(RATE), signal_to_noise_db=6)
        if number % 2:
            yield Call(clip, [Trial(tasks.grammar(orders), value, task="orders at 6 dB")], noise)
    yield from tasks.outside(others + accented[::8], orders, "orders")
    for grammar in (orders, "boolean", "date", "spelling"):
        yield from tasks.outside(noises, grammar, "noise")


def outcomes(model: Model, call: Call) -> list[Outcome]:
    samples = call.clip.samples(RATE)
    samples = call.damage(samples) if call.damage else samples
    found = []
    for grammar, expected, _, task in call.trials:
        result = Recognizer(model, grammar, threshold=ANY_CONFIDENCE).recognize(samples, RATE)
        confidence = result.confidence if result.value else 0.0
        if expected and not result.value:
            result = Recognizer(model, grammar, threshold=0).recognize(samples, RATE)
        value = json.dumps(result.slots, sort_keys=True) if result.slots else result.value
        is_answer = expected is not None
        found.append(
            Outcome(task, call.clip, is_answer, is_answer and value == expected, confidence)
        )
    return found


def share(flags: Sequence[bool]) -> str:
    return sets.share(sum(flags), len(flags)) if flags else ""


def by_task(found: Sequence[Outcome]) -> Table:
    rows = []
    for task in dict.fromkeys(one.task for one in found):
        own = [one for one in found if one.task == task]
        answers = [one for one in own if one.is_answer]
        rows.append(
            [
                task,
                share([one.is_right for one in answers]),
                share([not one.is_accepted for one in answers if one.is_right]),
                share([one.is_accepted and not one.is_right for one in answers]),
                share([one.is_accepted for one in own if not one.is_answer]),
            ]
        )
    columns = ["task", "heard right", "of those, refused", "wrong and accepted", "others accepted"]
    return Table(f"At threshold {THRESHOLD}", columns, rows)


def by_accent(found: Sequence[Outcome]) -> Table:
    refused = defaultdict(list)
    for one in found:
        if one.is_right and one.task in QUESTIONS:
            refused["whole"].append(not one.is_accepted)
            refused[one.clip.accent or "not known"].append(not one.is_accepted)
    rows = [[accent, share(flags)] for accent, flags in refused.items()]
    return Table("Right answers refused", ["accent", "refused"], rows)


def by_confidence(found: Sequence[Outcome]) -> Table:
    answers = [one for one in found if one.is_answer and one.task in QUESTIONS]
    rows = [
        [f"{low} to {high:.2g}", share([o.is_right for o in answers if low < o.confidence <= high])]
        for low, high in BANDS
    ]
    strings = [o for o in answers if o.task == "digits" and len(o.clip.words) > 1 and o.is_accepted]
    rows.append(["accepted digit strings", share([one.is_right for one in strings])])
    return Table("Answers that are right", ["confidence", "right"], rows)


def plot_trade_off(found: Sequence[Outcome], path: Path) -> None:
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    thresholds = np.r_[THRESHOLD, 1 / (1 + np.exp(-np.linspace(-8, 8, 200)))][:, None]
    for task in QUESTIONS:
        own = [one for one in found if one.task == task]
        right = np.array([one.confidence for one in own if one.is_right])
        others = np.array([one.confidence for one in own if not one.is_answer])
        refused, accepted = 100 * (right < thresholds).mean(1), 100 * (others >= thresholds).mean(1)
        (line,) = axes.plot(refused[1:], accepted[1:], label=task)
        axes.plot(refused[0], accepted[0], "o", color=line.get_color())
    axes.set(xlabel="right answers refused, %", ylabel="out-of-grammar speech accepted, %")
    axes.set(xlim=(-0.5, 20), ylim=(-0.5, 20))
    axes.legend(title=f"dots: threshold {THRESHOLD}")
    figure.savefig(path, dpi=100)


def main(corpora: Path, model: str = "default", plot: Path | None = None) -> None:
    loaded = load_model(model)
    heard = each(partial(outcomes, loaded), list(calls(loaded, corpora)), label="Trying calls")
    found = list(chain.from_iterable(heard))
    for table in (by_task, by_accent, by_confidence):
        print_table(table(found))
    if plot:
        plot_trade_off(found, plot)


if __name__ == "__main__":
    typer.run(main)
