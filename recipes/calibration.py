"""Fit a bundled model's confidence on a mix of tasks, with speakers that it was not trained on.

    python -m recipes.calibration CORPORA SYNTHETIC MODEL OUT.brogue

The command also prints each task's errors under weights that were fitted without that task.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from brogue.corpus import Utterance
from brogue.language.english.fillers import CORRECTIONS
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model, load_model
from brogue.train.augment import RATE, Clips, Telephone
from brogue.train.calibrate import Observation, Trial, fit_calibration, observe
from brogue.util.parallel import each
from recipes import faults
from recipes.corpora import Corpora, is_digits, read_corpora
from recipes.tasks import Call, Tasks

LINE = Telephone(signal_to_noise_db=(5, 40), child_share=0, lossy_share=0)
CLEAN_SHARE = 0.3
STRING_TAKES = 5  # real strings are few, so each is heard over several lines
SENTENCES = 160
# Each task counts as this many calls, whatever its size. Faults are rarer than answers.
TASK_CALLS = {
    "digits": 400,
    "asides": 30,
    "clipped start": 20,
    "lost packets": 20,
    "word inside": 200,
}
TASK_CALLS |= dict.fromkeys(["slots", "12 sentences", "names"], 200)
USUAL_CALLS = 100
OUT_OF_GRAMMAR_SHARE = 0.4  # for each answer
# Real callers are misheard more often than these speakers, and a wrong value does more harm than
# asking again. So each wrong one counts for more.
WRONG_WEIGHTS = {"lost packets": 40.0, "clipped start": 4.0}
USUAL_WRONG_WEIGHT = 2.5


def calibrated_on_calls(model: Model, corpora: Corpora) -> Model:
    return replace(model, calibration=fit_calibration(weighted(observations(model, corpora))))


def weighted(observed: Sequence[Observation]) -> list[Observation]:
    def weight(one: Observation) -> float:
        harm = 1 if one.is_right else WRONG_WEIGHTS.get(one.task, USUAL_WRONG_WEIGHT)
        return one.weight * harm * TASK_CALLS.get(one.task, USUAL_CALLS)

    def has_trace(one: Observation) -> bool:
        """Damage that left none would only make every clean call less sure."""
        traces = {"lost packets": one.evidence.dropout, "clipped start": one.evidence.clipped_start}
        return traces.get(one.task, 1) > 0.2

    return [replace(one, weight=weight(one)) for one in observed if has_trace(one)]


def observations(model: Model, corpora: Corpora) -> list[Observation]:
    """Each is weighted by its share of its task."""
    calls = list(_calls(model, corpora.check))
    sizes = Counter((trial.task, trial.expected is None) for c in calls for trial in c.trials)

    def with_share(trial: Trial) -> Trial:
        is_outside = trial.expected is None
        whole = OUT_OF_GRAMMAR_SHARE if is_outside else 1
        return trial._replace(weight=whole / sizes[trial.task, is_outside])

    calls = [replace(call, trials=[*map(with_share, call.trials)]) for call in calls]
    noises = [clip.samples(RATE) for clip in corpora.check["noise"]]
    heard = each(partial(_heard, model, noises), list(enumerate(calls)), label="Trying calls")
    return list(chain.from_iterable(heard))


def _heard(model: Model, noises: Clips, numbered: tuple[int, Call]) -> list[Observation]:
    number, call = numbered
    rng = np.random.default_rng(number)
    samples = call.clip.samples(RATE)
    if call.damage:  # a fault's times are those of the clip as it is
        samples = call.damage(samples)
    elif rng.random() > CLEAN_SHARE:
        samples = LINE(samples, noises, rng)
    return list(observe(model, samples, call.trials))


def _calls(model: Model, check: dict[str, list[Utterance]]) -> Iterator[Call]:
    tasks = Tasks(model)
    everything = list(chain.from_iterable(check.values()))
    words, accented, crowd = check["speech-commands"], check["speechocean"], check["crowd"]
    strings = [clip for clip in everything if is_digits(clip) and len(clip.words) > 1]
    others = [clip for clip in everything if STRING_WORDS.isdisjoint(clip.words)]
    sentences = _spread([c for c in accented + crowd if not is_digits(c)], 2 * SENTENCES)
    corrections = [clip for clip in words if clip.words[0] in CORRECTIONS]
    yield from tasks.digits(STRING_TAKES * strings + 2 * list(filter(is_digits, words)))
    for second_voice_db in (-30, -18):
        yield from tasks.damaged(strings, corrections, second_voice_db)
    yield from tasks.outside([c for c in others if len(c.words) == 1], "digits", "digits")
    yield from tasks.outside(sentences[::2], "digits", "digits")
    yield from tasks.outside(3 * check["noise"], "digits", "noise")
    yield from _amid_other_speech(tasks, strings, sentences)
    if not model.lexicon.english:
        return
    yield from tasks.menus(words)
    yield from tasks.sentences(sentences[::2], 12, "12 sentences")
    yield from tasks.sentences(sentences[1::2], 300, "300 sentences")
    yield from tasks.slots(sentences[::3])
    spelled = [c for c in everything if len(c.words) > 4 and all(len(w) < 3 for w in c.words)]
    yield from tasks.names(2 * spelled)
    yield from _builtins(tasks, check["synthetic"], _spread(others, 150))


def _amid_other_speech(
    tasks: Tasks, strings: Sequence[Utterance], sentences: Sequence[Utterance]
) -> Iterator[Call]:
    """A few words of a sentence, before or after a number."""
    wordy = [clip for clip in sentences if STRING_WORDS.isdisjoint(clip.words)]
    for number, call in enumerate(tasks.digits([c for c in strings if len(c.words) > 3])):
        aside = partial(
            faults.with_aside, other=wordy[number].samples(RATE), is_first=number % 3 > 0
        )
        yield Call(call.clip, [one._replace(task="asides") for one in call.trials], aside)


def _builtins(
    tasks: Tasks, answers: Sequence[Utterance], others: Sequence[Utterance]
) -> Iterator[Call]:
    answers = [clip for clip in answers if clip.grammar and clip.value]
    for clip in 2 * answers:
        is_corrected = len(clip.words) > 3 and not CORRECTIONS.keys().isdisjoint(clip.words)
        expected = None if is_corrected else clip.value
        yield Call(clip, [Trial(tasks.grammar(clip.grammar), expected, task="builtins")])
    for number, clip in enumerate(others):
        name = ("date", "time", "currency", "phone", "alphanumeric", "number")[number % 6]
        yield from tasks.outside([clip], name, "builtins")


def _spread(clips: Sequence[Utterance], count: int) -> list[Utterance]:
    return list(clips[:: max(1, len(clips) // count)])


def print_left_out(observed: Sequence[Observation]) -> None:
    """Wrong answers here are those that reached the calibration, so not all out-of-grammar ones."""
    for task in sorted({one.task for one in observed}):
        calibration = fit_calibration([one for one in observed if one.task != task])
        own = [one for one in observed if one.task == task]
        errors = Counter((one.is_right, calibration.log_odds(one.evidence) >= 0) for one in own)
        right = sum(one.is_right for one in own)
        print(
            f"{task}: {errors[True, False]} of {right} right answers refused, "
            f"{errors[False, True]} of {len(own) - right} wrong ones accepted"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "synthetic", "model", "out"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    model = load_model(options.model)
    observed = weighted(observations(model, read_corpora(options.corpora, options.synthetic)))
    replace(model, calibration=fit_calibration(observed)).save(options.out)
    print_left_out(observed)


if __name__ == "__main__":
    main()
