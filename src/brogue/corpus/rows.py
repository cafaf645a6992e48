"""A corpus row as its file gives it, before anything is checked, and the names of its cells."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from unicodedata import normalize

from brogue.errors import BrogueError
from brogue.util.files import read_text

# What other tools call each cell, the likeliest first.
SYNONYMS = {
    "audio": "audio_filepath audio_path audio_file audio_filename audio wav_filename wav_path "
    "wav_file wav path file_path filepath file_name filename file recording clip".split(),
    "text": "text transcript transcription sentence words wrd digits reference".split(),
    "speaker": "speaker speaker_id spk_id spk client_id caller".split(),
    "accent": "accent accents".split(),
    "id": "id utterance_id utt_id".split(),
    "start": "offset start start_time".split(),
    "end": "end end_time".split(),
    "duration": ["duration"],
    "channel": ["channel"],
}


@dataclass(frozen=True)
class Row:
    origin: str
    cells: Mapping[str, object]
    folders: tuple[Path, ...]  # where a relative path may start, the usual place first

    def find(self, written: str) -> Path:
        """The file at a path that the row gives, or else the usual place for it."""
        written = written.replace("\\", "/")
        # A Mac spells an accented letter as two characters, and other systems as one.
        spellings = (written, normalize("NFC", written), normalize("NFD", written))
        places = (folder / spelling for spelling, folder in product(spellings, self.folders))
        return next(filter(Path.is_file, places), self.folders[0] / written)


@dataclass(frozen=True)
class BadRow:
    origin: str
    cause: str


Rows = Iterator[Row | BadRow]


def recipe_folders(data: Path) -> tuple[Path, ...]:
    """Kaldi's and Lhotse's paths start where the recipe runs, often two folders above the data."""
    data = data.resolve()
    return (data, *data.parents[:2], Path.cwd())


def numbered_lines(path: Path) -> Iterable[tuple[str, str]]:
    """Each line that is not blank, after its file:line."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := line.strip():
            yield f"{path}:{number}", line


@lru_cache(maxsize=64)
def cell_names(headings: tuple[str, ...]) -> tuple[str, ...]:
    """Headings in lower case with underscores, and under our name where they have a synonym."""
    names = [re.sub(r"[\s_-]+", "_", heading.strip().lower()) for heading in headings]
    for name, synonyms in SYNONYMS.items():
        best = next((synonym for synonym in synonyms if synonym in names), None)
        if best is None:
            continue
        if names.count(best) > 1:
            raise BrogueError(f"two columns are called {best}: rename one")
        chosen = names.index(best)
        if name in names:  # a column that lost to a likelier one swaps names with it
            names[names.index(name)] = best
        names[chosen] = name
    return tuple(names)
