"""Adapt a bundled model to Indian telephone callers, and see what happens to everyone else.

python -m recipes.study_callers CORPORA default|gmm
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from brogue import Recognizer
from brogue.acoustic.mixtures import Mixtures
from brogue.adapt import adapt
from brogue.cli.output import log_progress, print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.enrolling import with_enrolment
from brogue.evaluation.metrics import paired_p_value
from brogue.evaluation.report import Table, p_value
from brogue.evaluation.trials import Trial, evaluate
from brogue.model import Model, load_model

SETS = ("ivr-india", "phone-numbers", "an4", "speechocean", "speech-commands", "fsdd")


def trials(model: Model, utterances: Sequence[Utterance], threshold: float = 0) -> list[Trial]:
    recognizer = Recognizer(model, threshold=threshold)
    return evaluate(utterances, lambda _: recognizer).trials


def enrolled_trials(model: Model, utterances: Sequence[Utterance]) -> list[Trial]:
    """Each speaker is recognized after fMLLR on the same calls, without their transcripts."""
    recognizer = Recognizer(model, threshold=0)
    return evaluate(utterances, with_enrolment(lambda _: recognizer, utterances)).trials


def row(name: str, before: list[Trial], after: list[Trial]) -> list[str]:
    digits = [[trial.digits for trial in side] for side in (before, after)]
    counts = [sum(one.tokens for one in digits[0]), *(sum(one.edits for one in s) for s in digits)]
    return [name, *map(str, counts), p_value(paired_p_value(*digits))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model")
    options = parser.parse_args()
    log_progress()
    model = load_model(options.model)
    outcome = adapt(model, read_corpus(options.corpora / "ivr-india" / "train.jsonl"))
    print(f"Before: {outcome.before.edits} of {outcome.before.tokens} held-out words wrong")
    if outcome.model is None:
        raise SystemExit("adapting did not help")
    sets = {name: read_corpus(options.corpora / name / "dev-digits.jsonl") for name in SETS}
    before = {name: trials(model, clips) for name, clips in sets.items()}
    rows = [row(name, before[name], trials(outcome.model, clips)) for name, clips in sets.items()]
    if isinstance(model.scorer, Mixtures):
        enrolled = enrolled_trials(model, sets["ivr-india"])
        rows.append(row("ivr-india, fMLLR alone", before["ivr-india"], enrolled))
    print_table(Table("Digit errors", ["set", "digits", "before", "after", "p"], rows))
    words = read_corpus(options.corpora / "speech-commands" / "dev-words.jsonl")
    for name, one in {"Before": model, "After": outcome.model}.items():
        taken = sum(trial.result.status == "match" for trial in trials(one, words, threshold=0.5))
        print(f"{name}: {taken} of {len(words)} other words taken for digits")


if __name__ == "__main__":
    main()
