"""Minimum classification error (MCE) training of strings, by generalized probabilistic descent.

After Katagiri, Juang and Lee: a smooth count of the strings that some competitor beats, and steps
down its gradient in the means, the log deviations and the log weights.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.search import Path, Search
from brogue.search.graph import Graph
from brogue.train.digits.likelihood import refitted
from brogue.train.digits.settings import Settings
from brogue.train.estimate.shard import Shard
from brogue.train.estimate.stats import add_moments
from brogue.train.workspace import Workspace
from brogue.util.parallel import total
from brogue.util.parallel.progress import with_progress

COMPETITORS = 4
# The noise in the steps adds up as the root of their number, so more frames get shorter steps.
FULL_STEP_FRAMES = 300_000
DEVIATION_STEP = 0.1  # as a share of that: deviations have the noisiest gradients
# A step takes a slice of each shard in a group, so it learns from 15 minutes of speech at most.
SLICES = GROUP_SHARDS = 8
COMPETITOR_BEAM = 16.0  # a string further behind the best than this does not compete
MAX_MOVE = 0.3  # of a mean in deviations, or of a log deviation or weight, in one step
SHARES = (0.5, 1.0)  # of the way from the maximum likelihood estimate to an epoch's
PATIENCE = 2  # epochs without a gain on the held-out speakers

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Gradient:
    """The smoothed error count of some strings, and what its gradient is made from."""

    loss: float
    moments: np.ndarray  # as in `Stats`, with each frame weighted by d loss / d log likelihood

    def __add__(self, other: Self) -> Self:
        return type(self)(self.loss + other.loss, self.moments + other.moments)


class Risk(NamedTuple):
    """How a model does on some strings. The smoothed count decides between equal counts."""

    errors: float
    loss: float


def train_by_mce(
    model: Model,
    corpus: Sequence[Shard],
    held_out: Sequence[Shard],
    settings: Settings,
    workspace: Workspace,
) -> Model:
    """The model, moved as far as mends most errors in `held_out`, which may be not at all.

    A model hardly errs on speakers that it was trained on, so descent starts from one that is
    refitted without them. Each epoch's move is also tried smoothed towards that start.
    With nothing held out, the last epoch is taken as it is, as in the paper.
    """
    if not (held_out and settings.epochs):
        return [model, *_epochs(model, corpus, settings, workspace)][-1]
    start, loop = workspace.step("refitted", partial(refitted, model, corpus)), word_loop(model)

    def risk(name: str, mixtures: Mixtures) -> Risk:
        measure = partial(risk_of, replace(model, scorer=mixtures), loop, settings.sigmoid_slope)
        return Risk(*workspace.step(f"risk-{name}", partial(total, measure, held_out)).tolist())

    first = least = risk("0", start.mixtures)
    best, best_epoch = model, 0
    for epoch, descended in enumerate(_epochs(start, corpus, settings, workspace), start=1):
        for share in SHARES:
            move = [share * one for one in move_between(start.mixtures, descended.mixtures)]
            found = risk(f"{epoch}-{share}", moved(start.mixtures, *move))
            # Wider margins alone are no reason to move: they come with overfitting too.
            if found.errors < first.errors and found < least:
                least, best_epoch = found, epoch
                best = replace(model, scorer=moved(model.mixtures, *move))
        if epoch - best_epoch >= PATIENCE:
            break
    log.info("MCE: %d wrong held-out strings before, %d after", first.errors, least.errors)
    return best


def word_loop(model: Model) -> Graph:
    return model.compile(WordAutomaton.loop(list(model.lexicon.entries)))


def string_loss(
    cost: float, competitor_costs: np.ndarray, slope: float
) -> tuple[float, np.ndarray]:
    """The MCE loss, and its derivatives by the scores of the right string and its competitors."""
    nearest = competitor_costs.min()
    shares = np.exp(slope * (nearest - competitor_costs))
    misclassification = slope * (cost - nearest) + np.log(shares.sum())
    loss = float(0.5 + 0.5 * np.tanh(misclassification / 2))
    return loss, slope * loss * (1 - loss) * np.append(-1, shares / shares.sum())


def gradient_of(model: Model, loop: Graph, slope: float, batch: slice, shard: Shard) -> Gradient:
    """For the shard's utterances in `batch`, against the strings of the graph `loop`."""
    mixtures, loss = model.mixtures, 0.0
    moments = np.zeros(mixtures.coefficients.shape)
    for features, right, competitors in _with_competitors(model, loop, batch, shard):
        if not (right and competitors):
            continue
        costs = np.array([one.cost for one in competitors])
        error, derivatives = string_loss(right.cost, costs, slope)
        loss += error
        states = right.states
        for competitor, weight in zip(
            competitors, model.decoder_options.acoustic_scale * derivatives[1:], strict=True
        ):
            differs = competitor.states != states  # elsewhere the two strings' gradients cancel
            add_moments(moments, mixtures, features[differs], competitor.states[differs], weight)
            add_moments(moments, mixtures, features[differs], states[differs], -weight)
    return Gradient(loss, moments)


def risk_of(model: Model, loop: Graph, slope: float, shard: Shard) -> np.ndarray:
    """The fields of a `Risk`, so that shards add up."""
    risk = np.zeros(2)
    for _, right, competitors in _with_competitors(model, loop, slice(None), shard):
        if not right:
            risk += 1
        elif len(costs := np.array([one.cost for one in competitors])):
            risk += costs.min() < right.cost, string_loss(right.cost, costs, slope)[0]
    return risk


def gradients(mixtures: Mixtures, moments: np.ndarray) -> tuple[np.ndarray, ...]:
    """By each mean in units of its deviation, each log deviation and each weight's logit."""
    sums, squares, occupancy = np.split(moments, [mixtures.dimension, -1], axis=1)
    means, variances = mixtures.means.astype(np.float64), mixtures.variances
    by_mean = (sums - occupancy * means) / np.sqrt(variances)
    by_deviation = (squares - 2 * sums * means + occupancy * means**2) / variances - occupancy
    of_state = np.bincount(mixtures.owners, occupancy[:, 0])[mixtures.owners]
    return by_mean, by_deviation, occupancy[:, 0] - mixtures.weights * of_state


def moved(
    mixtures: Mixtures, means: np.ndarray, deviations: np.ndarray, weights: np.ndarray
) -> Mixtures:
    """Move the parameters by these amounts, in the coordinates of `gradients`."""
    odds = mixtures.weights * np.exp(weights)
    return Mixtures(
        mixtures.offsets,
        odds / np.bincount(mixtures.owners, odds)[mixtures.owners],
        mixtures.means + means * np.sqrt(mixtures.variances),
        mixtures.variances * np.exp(2 * deviations),
    )


def move_between(start: Mixtures, end: Mixtures) -> tuple[np.ndarray, ...]:
    """The amounts by which `moved` would turn `start` into `end`."""
    means = (end.means - start.means) / np.sqrt(start.variances)
    return means, np.log(end.variances / start.variances) / 2, np.log(end.weights / start.weights)


def _epochs(
    model: Model, corpus: Sequence[Shard], settings: Settings, workspace: Workspace
) -> Iterator[Model]:
    """The model after each epoch."""
    count, epochs = math.ceil(len(corpus) / GROUP_SHARDS), settings.epochs
    frames = sum(len(shard.features.values) for shard in corpus)
    longest = settings.step * min(1, math.sqrt(FULL_STEP_FRAMES / frames))
    lengths = np.linspace(longest, 0, epochs * count * SLICES, endpoint=False).reshape(-1, SLICES)
    for number, own in enumerate(lengths):
        epoch, first = divmod(number, count)
        label = f"MCE, epoch {epoch + 1} of {epochs}"
        descend = partial(_descend, model, settings, corpus[first::count], own, label)
        model = workspace.step(f"descent-{number}", descend)
        if first == count - 1:
            yield model


def _descend(
    model: Model, settings: Settings, group: Sequence[Shard], lengths: np.ndarray, label: str
) -> Model:
    """Move the Gaussians by a step of each length."""
    loop, slope = word_loop(model), settings.sigmoid_slope
    free = (model.mixtures.owners > 0) | settings.trains_silence
    for number, length in enumerate(with_progress(iter(lengths), label, SLICES)):
        batch = slice(number, None, SLICES)
        gradient = total(partial(gradient_of, model, loop, slope, batch), group)
        by_mean, by_deviation, by_weight = gradients(
            model.mixtures, gradient.moments * free[:, None]
        )
        steps = [
            np.clip(-length * gradient, -MAX_MOVE, MAX_MOVE)
            for gradient in (by_mean, DEVIATION_STEP * by_deviation, by_weight)
        ]
        model = replace(model, scorer=moved(model.mixtures, *steps))
    return model


def _with_competitors(
    model: Model, loop: Graph, batch: slice, shard: Shard
) -> Iterator[tuple[np.ndarray, Path | None, list[Path]]]:
    """Each utterance's features, its transcript's path, and the best paths of other strings."""
    rows = [row for row in range(len(shard.transcripts))[batch] if row not in shard.left_out]
    transcripts, features = [shard.transcripts[row] for row in rows], shard.features
    # Most right strings are among the best, and need no graph of their own.
    forced = cache(lambda: model.compile(WordAutomaton.from_transcripts(transcripts)))
    for start, (row, words) in enumerate(zip(rows, transcripts, strict=True)):
        scores = model.mixtures.score(features[row])
        best = _best_paths(model, loop, 0, scores, COMPETITORS + 1)
        competitors = [path for path in best if path.words != words][:COMPETITORS]
        right = [path for path in best if path.words == words]
        right = right or _best_paths(model, forced(), start, scores, 1)
        yield features[row], right[0] if right else None, competitors


def _best_paths(
    model: Model, graph: Graph, start: int, scores: np.ndarray, most: int
) -> list[Path]:
    decoder_options = replace(
        model.decoder_options,
        beam=COMPETITOR_BEAM + 4,
        lattice_beam=COMPETITOR_BEAM if most > 1 else 0.0,
    )
    search = Search(graph, model.durations, decoder_options, start=start, traces_states=True)
    search.advance(scores)
    return search.finish(most)
