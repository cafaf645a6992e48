"""Dividing a corpus, the same way every time."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

from brogue.corpus.utterance import Utterance


def hold_out(
    utterances: Sequence[Utterance], share: float
) -> tuple[list[Utterance], list[Utterance]]:
    """Split into (kept, held), holding whole speakers with about `share` of the utterances.

    A lone speaker is split by utterance. Neither side is empty if there are two utterances.
    """
    groups = [utterance.speaker for utterance in utterances]
    if len(set(groups)) == 1:
        groups = [utterance.id for utterance in utterances]
    chosen = _groups_to_hold(Counter(groups), share)
    kept: list[Utterance] = []
    held: list[Utterance] = []
    for utterance, group in zip(utterances, groups, strict=True):
        (held if group in chosen else kept).append(utterance)
    return kept, held


def shards(utterances: Iterable[Utterance], seconds: float) -> list[list[Utterance]]:
    """Consecutive runs of at most `seconds` of audio. A longer utterance is a run of its own."""
    runs: list[list[Utterance]] = []
    filled = 0.0
    for utterance in utterances:
        if not runs or filled + utterance.duration > seconds:
            runs.append([])
            filled = 0.0
        runs[-1].append(utterance)
        filled += utterance.duration
    return runs


def _groups_to_hold(sizes: Counter[str], share: float) -> set[str]:
    if len(sizes) < 2 or share <= 0:
        return set()
    shuffled = sorted(sizes, key=lambda name: hashlib.sha256(ascii(name).encode()).digest())
    wanted = share * sizes.total()
    chosen: set[str] = set()
    for name in shuffled:
        brings_nearer = sizes[name] < 2 * wanted
        if brings_nearer and len(chosen) < len(sizes) - 1:
            chosen.add(name)
            wanted -= sizes[name]
    return chosen or {min(shuffled, key=sizes.__getitem__)}
