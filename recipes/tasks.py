"""Kinds of question, as calls and the grammars to hear them under, in and out of grammar.

The same tasks fit the bundled models' confidence, and test it on other speakers.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein

from brogue import CompiledGrammar, Recognizer, compile_grammar
from brogue.corpus import Utterance
from brogue.language.english import ENGLISH
from brogue.language.expansion import series
from brogue.model import Model
from brogue.train.augment import RATE
from brogue.train.calibrate import Trial, any_word, grammar_of
from recipes import faults

MENU_WORDS = 8
MIN_EDITS = 3  # words or letters by which a made-up entry of a list differs from every real one


@dataclass(frozen=True)
class Call:
    clip: Utterance
    trials: list[Trial]
    damage: Callable[[np.ndarray], np.ndarray] | None = None


class Tasks:
    def __init__(self, model: Model) -> None:
        self._model, self._random = model, Random(0)
        self.grammar = cache(lambda source: compile_grammar(source, model))

    def digits(self, clips: Sequence[Utterance]) -> Iterator[Call]:
        """Of any length, of the right one, and of one that is a digit out."""
        for clip in clips:
            value = ENGLISH.digits_of(clip.words)
            trials = [Trial(self.grammar("digits"), value, task="digits")]
            if len(value) > 2:
                wrong = len(value) + self._random.choice([-1, 1])
                trials.append(
                    Trial(self.grammar(f"digits?length={len(value)}"), value, task="length")
                )
                trials.append(Trial(self.grammar(f"digits?length={wrong}"), None, task="length"))
            yield Call(clip, trials)

    def outside(self, clips: Sequence[Utterance], grammar: str, task: str) -> Iterator[Call]:
        return (Call(clip, [Trial(self.grammar(grammar), None, task=task)]) for clip in clips)

    def menus(self, clips: Sequence[Utterance]) -> Iterator[Call]:
        """Single words, under a menu that holds each and one that does not."""
        words = sorted({clip.words[0] for clip in clips})
        menus = [tuple(self._random.sample(words, MENU_WORDS)) for _ in range(30)]
        menus += [tuple(words[first::4]) for first in range(4)]
        for clip in clips:
            (word,) = clip.words
            holding = self._random.choice([menu for menu in menus if word in menu])
            lacking = self._random.choice([menu for menu in menus if word not in menu])
            yield self._listed(clip, holding, lacking, "menu")

    def sentences(self, clips: Sequence[Utterance], size: int, task: str) -> Iterator[Call]:
        """Under a list that holds the sentence, and one of other sentences."""
        texts = sorted({" ".join(clip.words) for clip in clips})
        self._random.shuffle(texts)
        kept = min(size, len(texts) // 2)
        groups = [texts[first : first + kept] for first in range(0, len(texts), kept)]
        # Too few sentences for a long list are made up with the halves of two.
        lists = [(*group, *self._spliced(group, size - len(group))) for group in groups]
        places = {text: number for number, group in enumerate(groups) for text in group}
        for clip in clips:
            place = places[" ".join(clip.words)]
            yield self._listed(clip, lists[place], lists[place - 1], task)

    def names(self, clips: Sequence[Utterance], size: int = 600) -> Iterator[Call]:
        """Spelled, under a list of the names and of others that share their halves."""
        names = sorted({" ".join(clip.words) for clip in clips})
        others = self._spliced(names, size - len(names))
        for clip in clips:
            yield self._listed(clip, (*names, *others), others, "names")

    def slots(self, clips: Sequence[Utterance]) -> Iterator[Call]:
        """Sentences under a grammar with a choice at every other word, as an order has."""
        vocabulary = [word for clip in clips for word in clip.words if len(word) > 3]

        def around(clip: Utterance) -> CompiledGrammar:
            others = (self._random.sample(vocabulary, 5 * (len(word) > 3)) for word in clip.words)
            choices = (
                any_word([word, *more]) for word, more in zip(clip.words, others, strict=True)
            )
            return grammar_of(self._model, series(*choices))

        grammars = [around(clip) for clip in clips]
        for place, clip in enumerate(clips):
            own, other = grammars[place], grammars[place - 1]
            yield Call(
                clip,
                [Trial(own, " ".join(clip.words), task="slots"), Trial(other, None, task="slots")],
            )

    def damaged(
        self,
        strings: Sequence[Utterance],
        corrections: Sequence[Utterance],
        second_voice_db: float = -30,
    ) -> Iterator[Call]:
        """Numbers that are heard right when clean, each with one fault at a time."""
        digits = Recognizer(self._model, self.grammar("digits"), threshold=0)
        for place, clip in enumerate(strings):
            heard, value = digits.recognize(clip.samples(RATE), RATE), ENGLISH.digits_of(clip.words)
            if heard.value != value or len(heard.words) < 3:
                continue
            other = strings[place - 3].samples(RATE)[: 3 * RATE]
            word = self._random.choice(corrections).samples(RATE)
            middle = len(heard.words) // 2
            gap = (heard.words[middle - 1].end + heard.words[middle].start) / 2
            lost = self._random.uniform(heard.words[0].start, heard.words[-1].end - 0.2)
            cut = round((heard.words[0].start + self._random.uniform(0.1, 0.2)) * RATE)
            damages = {
                "second voice": (
                    value,
                    partial(faults.with_second_voice, other=other, decibels=second_voice_db),
                ),
                "word inside": (None, partial(faults.with_word_inside, word=word, seconds=gap)),
                "own echo": (value, faults.with_own_echo),
                "lost packets": (value, partial(faults.with_lost_packets, start=lost)),
                "clipped start": (value, itemgetter(slice(cut, None))),
            }
            for task, (expected, damage) in damages.items():
                yield Call(clip, [Trial(self.grammar("digits"), expected, task=task)], damage)

    def _listed(
        self, clip: Utterance, holding: tuple[str, ...], lacking: tuple[str, ...], task: str
    ) -> Call:
        inside = Trial(self.grammar(holding), " ".join(clip.words), task=task)
        return Call(clip, [inside, Trial(self.grammar(lacking), None, task=task)])

    def _spliced(self, texts: Sequence[str], count: int) -> tuple[str, ...]:
        """The first half of one text with the second of another."""
        halves = [(w[: len(w) // 2], w[len(w) // 2 :]) for w in map(str.split, texts)]
        made = sorted({" ".join(a + b) for a, _ in halves for _, b in halves})
        self._random.shuffle(made)
        real = [first + second for first, second in halves]
        distinct = (
            text
            for text in made
            if all(Levenshtein.distance(text.split(), words) >= MIN_EDITS for words in real)
        )
        return tuple(islice(distinct, max(count, 0)))
