"""A comparison in figures. Accuracies are percentages of strings, with 95% intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from brogue.evaluation.metrics import Errors, paired_p_value, wilson_interval
from brogue.evaluation.trials import Evaluation, Trial
from brogue.studies.accents.comparison import Comparison

Figures = dict[str, Any]


def summarize(comparison: Comparison) -> Figures:
    """Plain data, fit for JSON."""
    sizes = {name: float(np.mean(each)) / 1e6 for name, each in comparison.sizes.items()}
    return {
        "systems": {
            name: {"model_megabytes": sizes[name], **_average(comparison, trials)}
            for name, trials in comparison.systems.items()
        },
        "univ_without": {
            name: _average(comparison, trials) for name, trials in comparison.ablations.items()
        },
    }


def _average(comparison: Comparison, trials: list[Trial]) -> Figures:
    """As in the paper, each accent counts the same however many strings it has."""
    groups = Evaluation(trials).by_accent()
    accents = {accent: _figures(comparison, group.trials) for accent, group in groups.items()}
    accuracies = np.array([one["string_accuracy"] for one in accents.values()])
    # The distances to independent intervals' ends add as squares (Newcombe's method).
    reaches = np.array([one["interval"] for one in accents.values()]) - accuracies[:, None]
    interval = accuracies.mean() + np.array([-1, 1]) * np.linalg.norm(reaches, axis=0) / len(
        accents
    )
    universal = comparison.systems["UNIV"]
    return {
        **_figures(comparison, trials),
        "string_accuracy": float(accuracies.mean()),
        "interval": interval.tolist(),
        "arc_count": float(np.mean([one["arc_count"] for one in accents.values()])),
        "p_against_univ": paired_p_value(_wrong(comparison, trials), _wrong(comparison, universal)),
        "accents": accents,
    }


def _figures(comparison: Comparison, trials: Sequence[Trial]) -> Figures:
    right = sum(map(comparison.is_right, trials))
    chosen = [one.result.accent == one.utterance.accent for one in trials if one.result.accent]
    audio_seconds = sum(trial.utterance.duration for trial in trials)
    return {
        "strings": len(trials),
        "wrong_strings": len(trials) - right,
        "string_accuracy": 100 * right / len(trials),
        "interval": list(wilson_interval(right, len(trials))),
        "arc_count": sum(trial.arcs for trial in trials) / len(trials),
        "times_real_time": audio_seconds / (sum(trial.cpu_seconds for trial in trials) or 1e-6),
        "accent_accuracy": 100 * sum(chosen) / len(chosen) if chosen else None,
    }


def _wrong(comparison: Comparison, trials: Sequence[Trial]) -> list[Errors]:
    """One edit for each wrong string."""
    return [Errors(substitutions=int(not comparison.is_right(trial))) for trial in trials]
