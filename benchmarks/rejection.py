"""What a recognizer refuses and accepts, and how true its confidence is.

python -m benchmarks.rejection CORPORA [--model M]... [--plot FILE.png] [--music FOLDER]
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks import sets
from brogue import Recognizer, Result, audio
from brogue.cli.output import print_table
from brogue.corpus import read_corpus
from brogue.evaluation.report import Table, new_figure
from brogue.lexicon.numbers import STRING_WORDS
from brogue.train.augment import RATE
from brogue.train.sounds import key_presses
from brogue.util.parallel import each

HOLD_MUSIC = Path("/usr/share/asterisk/moh")  # Debian's asterisk-moh-opsound-wav
THRESHOLD = 0.5
ANY_CONFIDENCE = 1e-9  # unlike 0, it leaves rejection on
BANDS = (0, 0.5, 0.8, 0.95, 1.0001)


@dataclass(frozen=True)
class Heard:
    """A set's results. With no value, the confidence is 0."""

    confidence: np.ndarray
    is_right: np.ndarray

    def accepted(self, threshold: float = THRESHOLD) -> np.ndarray:
        return self.confidence >= threshold


def strangers(corpora: Path, music: Path) -> dict[str, list[np.ndarray]]:
    """Clips with no number in them."""

    def recorded(manifest: str) -> list[np.ndarray]:
        clips = read_corpus(corpora / manifest)
        return [clip.samples(RATE) for clip in clips if STRING_WORDS.isdisjoint(clip.words)]

    tracks = [audio.load(path, RATE) for path in sorted(music.glob("*.wav"))]
    rng = np.random.default_rng(1)
    return {
        "noise": recorded("noise/dev.jsonl"),
        "silence and keypad tones": [np.zeros(3 * RATE), *(key_presses(rng) for _ in range(20))],
        "hold music": [bit for t in tracks for bit in np.array_split(t, len(t) // (10 * RATE))],
        "sentences": recorded("common-voice/dev.jsonl"),
        "other words": recorded("speech-commands/dev-words.jsonl"),
    }


def hear(recognizer: Recognizer, clips: list[np.ndarray], values: list[str] | None = None) -> Heard:
    results: list[Result] = list(each(lambda clip: recognizer.recognize(clip, RATE), clips))
    expected = values or [""] * len(clips)
    return Heard(
        np.array([result.confidence if result.value else 0 for result in results]),
        np.array([result.value == value for result, value in zip(results, expected, strict=True)]),
    )


def measure(model: str, corpora: Path, others: dict[str, list[np.ndarray]]) -> dict[str, Heard]:
    recognizer = Recognizer(model, threshold=ANY_CONFIDENCE)
    heard = {name: hear(recognizer, clips) for name, clips in others.items()}
    for name, parts in (("strings", sets.STRINGS), ("singles", sets.SINGLES)):
        clips = sets.digit_clips(corpora, *parts)
        values = [sets.digits_of(clip) for clip in clips]
        heard[name] = hear(recognizer, [clip.samples(RATE) for clip in clips], values)
    return heard


def answers(heard: dict[str, Heard]) -> Heard:
    both = (heard["strings"], heard["singles"])
    return Heard(
        np.concatenate([h.confidence for h in both]), np.concatenate([h.is_right for h in both])
    )


def outcomes(heard: dict[str, Heard], others: list[str]) -> dict[str, str]:
    def share(flags: np.ndarray) -> str:
        return sets.share(int(flags.sum()), len(flags))

    both, strings = answers(heard), heard["strings"]
    rows = {f"{name} accepted": share(heard[name].accepted()) for name in others}
    rows["right answers refused"] = share(~both.accepted()[both.is_right])
    rows["accepted strings that are wrong"] = share(~strings.is_right[strings.accepted()])
    for low, high in pairwise(BANDS):
        inside = (both.confidence > low) & (both.confidence <= high)
        rows[f"right at confidence {low} to {high:.2g}"] = share(both.is_right[inside])
    return rows


def plot_trade_off(heard: dict[str, dict[str, Heard]], path: Path) -> None:
    figure = new_figure(8, 3.2)
    thresholds = np.r_[THRESHOLD, 1 / (1 + np.exp(-np.linspace(-8, 8, 200)))]
    panels = figure.subplots(1, len(heard), squeeze=False)[0]
    for axes, (model, one) in zip(panels, heard.items(), strict=True):
        both, strings = answers(one), one["strings"]
        curves = {name: one[name].confidence for name in ("other words", "sentences")}
        curves["wrong strings"] = strings.confidence[~strings.is_right]
        refused = 100 * (both.confidence[both.is_right] < thresholds[:, None]).mean(axis=1)
        for name, confidence in curves.items():
            accepted = 100 * (confidence >= thresholds[:, None]).mean(axis=1)
            (line,) = axes.plot(refused[1:], accepted[1:], label=name)
            axes.plot(refused[0], accepted[0], "o", color=line.get_color())
        axes.set(title=model, xlabel="right answers refused, %", ylabel="accepted, %")
        axes.set(xlim=(0, 50), ylim=(-2, 100))
    panels[0].legend(title=f"dots: threshold {THRESHOLD}")
    figure.savefig(path, dpi=100)


def main(
    corpora: Path,
    model: Annotated[list[str] | None, typer.Option()] = None,
    plot: Path | None = None,
    music: Path = HOLD_MUSIC,
) -> None:
    others = strangers(corpora, music)
    heard = {name: measure(name, corpora, others) for name in model or ["default", "gmm"]}
    columns = [outcomes(one, list(others)) for one in heard.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(Table(f"With `digits` at threshold {THRESHOLD}", ["", *heard], rows))
    if plot:
        plot_trade_off(heard, plot)


if __name__ == "__main__":
    typer.run(main)
