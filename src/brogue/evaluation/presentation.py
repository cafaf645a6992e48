"""An evaluation as figures for JSON, and as tables, remarks and plots for people."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from brogue.evaluation.references import Answer
from brogue.evaluation.report import Marked, Plot, Table, differences, label, new_figure, percent
from brogue.evaluation.thresholds import THRESHOLDS, lowest_meeting, sweep
from brogue.evaluation.trials import Evaluation, Trial

Figures = dict[str, Any]

LISTED_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
MAX_MISTAKES = 200  # listed in a report
ZEROS = dict.fromkeys(("oh", "o", "nought"), "zero")

REASONS = {
    "no_speech": "silence or noise",
    "outside_grammar": "speech that is no answer",
    "too_short": "only the start of an answer",
    "too_long": "more than an answer",
    "failed_check": "a wrong check digit, or an impossible value",
    "unsure": "an answer with too low a confidence",
}
TERMS = {
    "strings": "String error: clips that gave the wrong value, or were refused though they hold an "
    "answer. “Oh” for “zero” is no error, and nor is refusing out-of-grammar speech.",
    "words": "Word error rate (WER): substitutions, deletions and insertions (sub/del/ins) for "
    "each word of the transcripts. A refused clip has all its words deleted.",
    "digits": "The same for each digit, where a clip costs at most its own length.",
    "refused": "Clips that gave nomatch or noinput, whether or not they hold an answer.",
    "out of grammar": "A clip whose transcript is no answer under its grammar, or is empty.",
    "confidence": "The recognizer's own estimate of the chance that a value is right.",
    "threshold": "An answer with a lower confidence than this is refused.",
    "right, wrong": "Clips that were accepted with the expected value, and with any other.",
    "false rejects": "The share of the answers heard right that were refused all the same.",
    "false accepts": "The share of the out-of-grammar clips that were accepted.",
    "95% interval": "How far a rate could be off by the luck of which clips were tested. It takes "
    "clips as independent, so it is too narrow when a few speakers say many.",
}


def figures(tested: Evaluation, threshold: float, max_error: float) -> Figures:
    """Plain data, fit for JSON. At threshold 0 nothing is refused, so there is no sweep."""
    points = sweep(tested.trials, sorted({*THRESHOLDS, threshold})) if threshold else []
    chosen = lowest_meeting(points, max_error)
    listed = {*LISTED_THRESHOLDS, threshold, chosen and chosen.threshold}
    return tested.summary() | {
        "accents": {name: part.summary() for name, part in tested.by_accent().items()},
        "grammars": {name: part.summary() for name, part in tested.by_grammar().items()},
        "threshold": threshold,
        "thresholds": [point._asdict() for point in points if point.threshold in listed],
        "max_error": max_error,
        "recommended_threshold": chosen.threshold if chosen else None,
    }


def overview(summary: Figures) -> list[Table | str]:
    """What the terminal shows."""
    parts: list[Table | str] = [_error_table(summary, "accent")]
    if len(summary["grammars"]) > 1:
        parts.append(_error_table(summary, "grammar"))
    if summary["refusals"]:
        parts.append(_refusal_table(summary))
    if summary["thresholds"]:
        parts += [_threshold_table(summary), _recommendation(summary)]
    return [*parts, *_remarks(summary)]


def details(tested: Evaluation, summary: Figures) -> list[Table | Plot]:
    """What only a report shows."""
    parts: list[Table | Plot] = [_threshold_plot(tested, summary)] if summary["thresholds"] else []
    if len(summary["accents"]) > 1:
        parts.append(_accent_plot(summary))
    mistakes = [trial for trial in tested.trials if not trial.is_right]
    return [*parts, _mistake_table(mistakes)] if mistakes else parts


def _groups(summary: Figures, kind: str) -> list[tuple[str, Figures]]:
    """The total first. A group that is itself called `all` is quoted."""
    groups = summary[f"{kind}s"]
    if [group["strings"] for group in groups.values()] == [summary["strings"]]:
        groups = {}
    named = [('"all"' if name == "all" else name, group) for name, group in groups.items()]
    return [("all", summary), *named]


def _error_table(summary: Figures, kind: str) -> Table:
    groups = _groups(summary, kind)
    rows = [
        [
            name,
            str(group["strings"]),
            percent(group["string_error"], group["string_error_interval"]),
            percent(group["word_error"], group["word_error_interval"]),
            "{substitutions}/{deletions}/{insertions}".format(**group)
            * (group["word_error"] is not None),
            percent(group["digit_error"]),
            percent(group["refused"]),
        ]
        for name, group in groups
    ]
    columns = [kind, "clips", "strings", "words", "sub/del/ins", "digits", "refused"]
    title = "Percent wrong (95% interval)" if kind == "accent" else f"The same by {kind}"
    note = f"The row all pools every clip: it is not an average of the {kind}s."
    return Table(title, columns, rows, note * (len(groups) > 1))


def _refusal_table(summary: Figures) -> Table:
    rows = [
        [reason, REASONS[reason], str(count), str(summary["refusals_of_answers"].get(reason, 0))]
        for reason, count in summary["refusals"].items()
    ]
    columns = ["reason", "taken for", "clips", "that held an answer"]
    return Table("Refusals by reason", columns, rows, text_columns=2)


def _threshold_table(summary: Figures) -> Table:
    rates = ["right", "wrong", "refused", "wrong_when_accepted", "false_rejects"]
    rates += ["false_accepts"] * bool(summary["outside_grammar"])
    rows = [
        [
            f"{point['threshold']:g}" + " (used)" * (point["threshold"] == summary["threshold"]),
            *(percent(point[name]) for name in rates),
        ]
        for point in summary["thresholds"]
    ]
    columns = ["threshold", *(name.replace("_", " ") for name in rates)]
    return Table("Percent at each threshold, with all clips pooled", columns, rows)


def _recommendation(summary: Figures) -> str:
    goal = f"at most {summary['max_error']:g}% of accepted answers wrong"
    for point in summary["thresholds"]:
        if point["threshold"] == summary["recommended_threshold"]:
            return (
                f"The lowest threshold with {goal} is {point['threshold']:g}. It refuses "
                f"{point['refused']:.1f}% of clips. From {point['accepted']} accepted, the true "
                f"share wrong could be up to {point['wrong_when_accepted_interval'][1]:.1f}%."
            )
    return f"No threshold up to {THRESHOLDS[-1]:g} has {goal}."


def _remarks(summary: Figures) -> list[str]:
    remarks = []
    if summary["outside_grammar"]:
        remarks.append(
            "Out-of-grammar clips: {outside_grammar}, of which {false_accepts:.1f}% were "
            "accepted. Refusing one counts as a right string."
        )
    if "perplexity" in summary:
        remarks.append("Perplexity {perplexity:.1f}, with {unknown_words:.1f}% unknown words.")
    remarks.append("{audio_seconds:.0f} s of audio at {times_real_time:.0f}× real time on a core.")
    return [remark.format(**summary) for remark in remarks]


def _threshold_plot(tested: Evaluation, summary: Figures) -> Plot:
    points = sweep(tested.trials)
    figure = new_figure(9, 3.4)
    shares, errors = figure.subplots(1, 2, sharex=True)
    for name, colour in {"right": "tab:blue", "wrong": "tab:red", "refused": "0.45"}.items():
        shares.plot(THRESHOLDS, [getattr(one, name) for one in points], color=colour, label=name)
    errors.plot(THRESHOLDS, [point.wrong_when_accepted for point in points], color="tab:red")
    errors.axhline(summary["max_error"], color="0.45", linewidth=0.8, label="wanted error rate")
    for axes in (shares, errors):
        axes.axvline(summary["threshold"], color="black", linestyle=":")
    shares.plot([], [], "k:", label="threshold used")
    if chosen := summary["recommended_threshold"]:
        errors.axvline(chosen, color="tab:green", linestyle="--", label="lowest that meets it")
    shares.set(xlabel="threshold", ylabel="clips, %", xlim=(0, 1), ylim=(-2, 102))
    errors.set(xlabel="threshold", ylabel="wrong when accepted, %", ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=6, frameon=False, columnspacing=1.2)
    return Plot("Right, wrong and refused across thresholds", figure)


def _accent_plot(summary: Figures) -> Plot:
    groups = _groups(summary, "accent")
    figure = new_figure(height=1 + 0.35 * len(groups))
    axes = figure.subplots()
    for row, (_, group) in enumerate(groups):
        axes.plot(group["string_error_interval"], [row, row], color="tab:blue")
        axes.plot(group["string_error"], row, "o", color="tab:blue", clip_on=False)
    axes.set_yticks(range(len(groups)), [label(name) for name, _ in groups])
    axes.set(xlabel="string error, %", xlim=(0, None), ylim=(len(groups) - 0.5, -0.5))
    return Plot("String error by accent, with 95% intervals", figure)


def _mistake_table(mistakes: Sequence[Trial]) -> Table:
    worst = sorted(mistakes, key=lambda one: (not one.is_accepted, -one.result.confidence))
    rows = [row for trial in worst[:MAX_MISTAKES] for row in _said_and_heard(trial)]
    title = f"Mistakes ({len(rows) // 2} of {len(mistakes)}), accepted ones first"
    return Table(title, ["clip", "", "words", "value", "verdict", "confidence"], rows, "", 4)


def _said_and_heard(trial: Trial) -> list[list[str | Marked]]:
    utterance, result = trial.utterance, trial.result
    clip = f"{utterance.audio.name} ({Path(utterance.origin).name})"
    words = result.heard.split()
    said, heard = differences(utterance.words, words, " ", ZEROS)
    wanted, given = _tokens(trial.expected), _tokens(trial.answer)
    if max(len(wanted), len(given)) == 1 and isinstance(trial.expected or trial.answer, str):
        expected, answer = differences("".join(wanted), "".join(given), "")
    else:
        expected, answer = differences(wanted, given, " ")
    return [
        [clip, "said", said, expected if wanted else "(out of grammar)", "", ""],
        [
            "",
            "heard",
            heard if utterance.is_transcribed else result.heard,
            answer,
            result.reason or "accepted",
            f"{result.confidence:.2f}",
        ],
    ]


def _tokens(answer: Answer) -> list[str]:
    if isinstance(answer, Mapping):
        return [f"{name}={json.dumps(answer[name], ensure_ascii=False)}" for name in sorted(answer)]
    return (answer or "").split()
