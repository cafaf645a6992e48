"""`brogue train lm`"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from brogue.errors import BrogueError, some
from brogue.lexicon.text import words_of
from brogue.util.files import read_text, text_suffix

log = logging.getLogger(__name__)


def train_lm(
    texts: Annotated[
        list[Path],
        Argument(metavar="TEXT...", help="A sentence on each line; or a corpus, for its words."),
    ],
    out: Annotated[Path, Option(help="The ARPA file to write, gzipped if it ends in .gz.")],
    order: Annotated[int, Option(min=1, max=9, help="3 is a trigram. 1 suits a word list.")] = 3,
) -> None:
    """Estimate a Kneser-Ney n-gram from plain text, for --lm."""
    from brogue.language.kneser_ney import estimate_ngram

    if out.resolve() in map(Path.resolve, texts):
        raise BrogueError(f"{out} is one of the texts: choose another --out")
    ngram = estimate_ngram((words for path in texts for words in _sentences(path)), order)
    ngram.write(out)
    log.info("%s: %d words, %d n-grams", out, len(ngram.vocabulary) - 2, len(ngram.keys) - 1)


def _sentences(path: Path) -> Iterator[Sequence[str]]:
    from brogue.corpus.reading import JSON_SUFFIXES, read_corpus

    if path.is_dir() or text_suffix(path) in (*JSON_SUFFIXES, ".csv", ".tsv"):
        return (utterance.words for utterance in read_corpus(path))
    return _lines(path)


def _lines(path: Path) -> Iterator[Sequence[str]]:
    refused = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        try:
            yield words_of(line.replace("<s>", " ").replace("</s>", " "))
        except BrogueError as error:
            refused.append(f"line {number} ({error})")
    if refused:
        log.warning("%s: %d left out: %s", path, len(refused), some(refused, 3))
