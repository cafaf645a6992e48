"""Train every system of the paper from one corpus."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from brogue.acoustic.features.lpc import LpcCepstra
from brogue.acoustic.mixtures import Mixtures
from brogue.corpus import Utterance, vocabulary_of
from brogue.corpus.names import UniqueNames, safe_name
from brogue.errors import BrogueError, some
from brogue.model import Model
from brogue.studies.accents.ensemble import Ensemble
from brogue.studies.accents.merging import multi_transitional, with_borrowed_words
from brogue.train.digits import Settings
from brogue.train.digits.front_end import fit_front_end
from brogue.train.digits.speech import fit_mixture
from brogue.train.digits.trainer import (
    MIN_EXAMPLES,
    check_vocabulary,
    train_with,
    without_rare_words,
)
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import Workspace, identity

MIN_STRINGS = 10  # of an accent
CLASSIFIER_GAUSSIANS = 64  # for each accent

System = Model | Ensemble

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Systems:
    by_accent: Mapping[str, Model]
    classifier: Mixtures  # a state for each accent
    universal: Model

    def named(self) -> dict[str, System]:
        # One grammar is compiled for all the members, so they must know the same words.
        members = {accent: with_borrowed_words(accent, self.by_accent) for accent in self.by_accent}
        return {
            **{f"{accent} only": model for accent, model in self.by_accent.items()},
            "parallel": Ensemble(members),
            "classifier": Ensemble(members, self.classifier),
            "MULTI": multi_transitional(self.by_accent),
            "UNIV": self.universal,
        }

    def save(self, folder: Path) -> dict[str, Path]:
        paths = system_paths(self.by_accent, folder)
        for name, system in self.named().items():
            system.save(paths[name])
        return paths


def system_paths(accents: Iterable[str], folder: Path) -> dict[str, Path]:
    """The model file of each system, by its name."""
    names = [*(f"{accent} only" for accent in accents), "parallel", "classifier", "MULTI", "UNIV"]
    stems, dashes = UniqueNames(), str.maketrans("/ ", "--")
    return {
        name: folder / f"{stems.claim(safe_name(name.translate(dashes).lower()))}.brogue"
        for name in names
    }


def train_systems(
    utterances: Sequence[Utterance], settings: Settings, workspace: Workspace, sample_rate: int
) -> Systems:
    """`settings` are the universal model's. An accent's has half the Gaussians at words' edges."""
    groups = by_accent(utterances)
    if len(groups) < 2:
        raise BrogueError(f"the only accent is {some(groups)}: give two or more to compare")
    check_vocabulary(utterances)
    groups = {accent: _trainable(accent, group) for accent, group in groups.items()}
    # One front end serves all, so that their scores can be compared.
    front_end = fit_front_end(utterances, sample_rate, settings, workspace)
    members = {}
    for accent, group in groups.items():
        log.info("Training on the accent %s", accent)
        members[accent] = train_with(group, front_end, for_one_accent(settings), workspace)
    log.info("Training on all the accents")
    universal = train_with(utterances, front_end, settings, workspace)
    return Systems(members, _classifier(groups, front_end, workspace), universal)


def for_one_accent(universal: Settings) -> Settings:
    return replace(universal, edge_gaussians=universal.edge_gaussians // 2)


def by_accent(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    groups = defaultdict(list)
    for utterance in utterances:
        groups[utterance.accent or ""].append(utterance)
    if unlabelled := groups.get(""):
        rows = some(utterance.origin for utterance in unlabelled)
        raise BrogueError(f"no accent is given at {rows}: add an `accent` field to every row")
    return dict(sorted(groups.items()))


def _trainable(accent: str, group: list[Utterance]) -> list[Utterance]:
    """Without the strings that hold a word too rare in this accent to train."""
    kept = without_rare_words(group)
    if (strings := sum(bool(utterance.words) for utterance in kept)) < MIN_STRINGS:
        raise BrogueError(
            f"the accent {accent} has too little data ({strings} usable strings): give at least "
            f"{MIN_STRINGS}, with each word {MIN_EXAMPLES} times, or leave the accent out"
        )
    if left_out := vocabulary_of(group) - vocabulary_of(kept):
        log.warning("The model for %s leaves out the rare %s", accent, some(sorted(left_out)))
    return kept


def _classifier(
    groups: Mapping[str, list[Utterance]], front_end: LpcCepstra, workspace: Workspace
) -> Mixtures:
    """Each accent's mixture hears all its frames, so it needs no words and no search."""
    mixtures = []
    for group in groups.values():
        fit = partial(fit_mixture, prepare(group, front_end, workspace), CLASSIFIER_GAUSSIANS)
        mixtures.append(workspace.inside(identity(group), front_end).step("classifier", fit))
    return Mixtures.joined(mixtures)
