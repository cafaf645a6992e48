"""`brogue train lm`"""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from brogue.cli.inputs import files_read
from brogue.errors import BrogueError, some
from brogue.lexicon.tags import without_tags
from brogue.lexicon.text import words_of
from brogue.util.files import check_output, read_text, text_suffix
from brogue.util.kinds import Kind

log = logging.getLogger(__name__)


def train_lm(
    texts: Annotated[
        list[Path],
        Argument(metavar="TEXT", help="A sentence on each line; or a corpus, for its words."),
    ],
    out: Annotated[Path, Option(help="The ARPA file to write, gzipped if it ends in .gz.")],
    order: Annotated[int, Option(min=1, max=9, help="3 is a trigram. 1 suits a word list.")] = 3,
) -> None:
    """Estimate a Kneser-Ney n-gram from plain text, for --lm."""
    from brogue.corpus import read_corpus
    from brogue.language.kneser_ney import estimate_ngram

    corpus = read_corpus(*(path for path in texts if _is_corpus(path)))
    check_output(out, Kind.ARPA, files_read(*texts, corpus=corpus))
    lines = (words for path in texts if not _is_corpus(path) for words in _lines(path))
    ngram = estimate_ngram(chain((utterance.words for utterance in corpus), lines), order)
    ngram.write(out)
    log.info("%s: %d words, %d n-grams", out, len(ngram.vocabulary) - 2, len(ngram.keys) - 1)


def _is_corpus(path: Path) -> bool:
    from brogue.corpus.reading import JSON_SUFFIXES

    return path.is_dir() or text_suffix(path) in (*JSON_SUFFIXES, ".csv", ".tsv")


def _lines(path: Path) -> Iterator[Sequence[str]]:
    refused = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        try:
            yield words_of(without_tags(line))
        except BrogueError as error:
            refused.append(f"line {number} ({error})")
    if refused:
        log.warning("%s: %d left out: %s", path, len(refused), some(refused, 3))
