"""Train the bundled letter-to-sound model on CMUdict, and test it on words held out.

python -m recipes.letter_to_sound src/brogue/data/letter-to-sound.npz
"""

import argparse
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from brogue.evaluation.metrics import Errors, count_errors
from brogue.lexicon import cmudict
from brogue.lexicon.classes import ARPABET, without_stress
from brogue.lexicon.letter_to_sound import (
    ALPHABET,
    HISTORY,
    REACH,
    SPELLABLE,
    LetterToSound,
    Weights,
    padded_codes,
)
from brogue.util.compiled import kernel

PHONES = ["", *sorted(ARPABET)]  # a sound is two of these
BASE = len(PHONES)
HELD_OUT = 20  # one word in this many
ALIGNMENT_PASSES = 6
MIN_COUNT = 30  # a rarer sound comes from an abbreviation or a slip
EMBEDDING, WIDTHS = 20, (448, 256)
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 12, 1024, 6e-3, 0.1

type Dictionary = dict[str, list[tuple[str, ...]]]


def split_dictionary() -> tuple[Dictionary, Dictionary]:
    """Words to train and to test on. A word and its plural or possessive stay together."""
    training, test = defaultdict(list), defaultdict(list)
    for word, *phones in map(str.split, cmudict.entries()):
        if SPELLABLE.fullmatch(word):
            is_held_out = zlib.crc32(word.rstrip("'s").encode()) % HELD_OUT == 0
            (test if is_held_out else training)[word].append(without_stress(phones))
    return training, test


def align(dictionary: Dictionary) -> list[tuple[str, np.ndarray]]:
    """Each letter's sound, from last letter to first, by expectation maximization."""
    entries = [
        (word, padded_codes(word)[REACH:-REACH], np.array([PHONES.index(p) for p in way[::-1]]))
        for word, ways in dictionary.items()
        for way in ways
        if len(way) <= 2 * len(word)
    ]
    chances = np.full((len(ALPHABET), BASE**2), 0.01)
    chances[:, :BASE] = 1
    for _ in range(ALIGNMENT_PASSES):
        counts = np.full_like(chances, 1e-6)
        aligned = [
            (word, _align(codes, phones, chances, counts)) for word, codes, phones in entries
        ]
        chances = counts / counts.sum(axis=1, keepdims=True)
    return aligned


@kernel
def _sound(phones: np.ndarray, end: int, length: int) -> int:
    first = phones[end - 1] if length else 0
    return first + BASE * (phones[end - 2] if length == 2 else 0)


@kernel
def _align(
    codes: np.ndarray, phones: np.ndarray, chances: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Add a word's expected counts by forward-backward, and trace a likely path."""
    forward = np.zeros((len(codes) + 1, len(phones) + 1))
    backward = np.zeros_like(forward)
    forward[0, 0] = backward[-1, -1] = 1
    for at, code in enumerate(codes):
        for end in range(len(phones) + 1):
            for length in range(min(end, 2) + 1):
                chance = chances[code, _sound(phones, end, length)]
                forward[at + 1, end] += forward[at, end - length] * chance
    sounds, traced = np.zeros(len(codes), np.int64), len(phones)
    for at in range(len(codes) - 1, -1, -1):
        best, taken = -1.0, 0
        for end in range(len(phones) + 1):
            for length in range(min(end, 2) + 1):
                sound = _sound(phones, end, length)
                onward = chances[codes[at], sound] * backward[at + 1, end]
                backward[at, end - length] += onward
                share = forward[at, end - length] * onward / forward[-1, -1]
                counts[codes[at], sound] += share
                # The margin settles the tie between doubled letters the same way each time.
                if end == traced and share > best * 1.001:
                    best, taken, sounds[at] = share, length, sound
        traced -= taken
    return sounds


class Network(nn.Module):
    def __init__(self, sound_count: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(ALPHABET), EMBEDDING)
        self.history = nn.Embedding(sound_count, EMBEDDING)
        self.first = nn.Linear((2 * REACH + 1 + HISTORY) * EMBEDDING, WIDTHS[0])
        self.hidden, self.output = nn.Linear(*WIDTHS), nn.Linear(WIDTHS[1], sound_count)

    def forward(self, letters: torch.Tensor, history: torch.Tensor) -> torch.Tensor:
        inputs = torch.cat([self.letters(letters), self.history(history)], dim=1).flatten(1)
        return self.output(self.hidden(self.first(inputs).relu()).relu())

    @torch.no_grad()
    def weights(self) -> Weights:
        """The embeddings are multiplied into the first layer."""
        by_place = self.first.weight.T.unflatten(0, (-1, EMBEDDING))
        letters = self.letters.weight @ by_place[:-HISTORY]
        letters[0] += self.first.bias
        layers = (torch.vstack([one.weight.T, one.bias]) for one in (self.hidden, self.output))
        arrays = letters, self.history.weight @ by_place[-HISTORY:], *layers
        return Weights(*(array.half().float().contiguous().numpy() for array in arrays))


def train(dictionary: Dictionary) -> LetterToSound:
    aligned = align(dictionary)
    counts = Counter(sound for _, sounds in aligned for sound in sounds.tolist())
    kept = [sound for sound, count in counts.items() if count >= MIN_COUNT]
    numbers = {sound: number for number, sound in enumerate(kept, start=1)}
    letters, sounds, places = [], [], []
    for word, said in aligned:
        if all(sound in numbers for sound in said.tolist()):
            places += range(len(letters) + REACH, len(letters) + REACH + len(word))
            letters += padded_codes(word).tolist()
            sounds += [0] * REACH + [numbers[sound] for sound in said.tolist()] + [0] * REACH
    network = Network(len(kept) + 1)
    _fit(network, *map(torch.tensor, (letters, sounds, places)))
    pairs = (divmod(sound, BASE) for sound in [0, *kept])
    phones = [f"{PHONES[first]} {PHONES[second]}".split() for second, first in pairs]
    return LetterToSound(network.weights(), phones)


def _fit(
    network: Network, letters: torch.Tensor, sounds: torch.Tensor, places: torch.Tensor
) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    steps = EPOCHS * -(-len(places) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    around, before = torch.arange(-REACH, REACH + 1), torch.arange(-HISTORY, 0)
    for epoch in range(EPOCHS):
        for batch in places[torch.randperm(len(places)), None].split(BATCH):
            with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
                scores = network(letters[batch + around], sounds[batch + before])
            loss = nn.functional.cross_entropy(scores.float(), sounds[batch[:, 0]])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)


def errors(guess: Callable[[str], tuple[str, ...]], test: Dictionary) -> Errors:
    """Against the nearest of each word's pronunciations."""
    each = ([count_errors(way, guess(word)) for way in ways] for word, ways in test.items())
    return sum((min(counts, key=lambda count: count.edits) for counts in each), Errors())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    torch.manual_seed(0)
    torch.set_num_threads(1)
    training, test = split_dictionary()
    model = train(training)
    arrays = {name: array.astype(np.float16) for name, array in model.weights._asdict().items()}
    np.savez_compressed(out, sounds=[" ".join(sound) for sound in model.sounds], **arrays)
    found = errors(model.phones, test)
    print(f"{found.strings} words: {found.string_error:.1f}% wrong, PER {found.token_error:.1f}%")


if __name__ == "__main__":
    main()
