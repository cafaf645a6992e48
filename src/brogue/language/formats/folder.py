"""The files that a grammar may read: those in its own folder and below, and no others."""

import os
from pathlib import Path
from urllib.parse import unquote

from brogue.language.expansion import GrammarError, Link, naming
from brogue.language.formats import MAX_BYTES, read_document
from brogue.language.formats.document import Document, Setting

MAX_FILES = 1000


class Folder:
    def __init__(self, grammar: Path) -> None:
        self.files: list[Path] = []  # all that were asked for, by their real paths
        self._shown = grammar.parent
        self._folder = Path(os.path.realpath(grammar.parent))
        self._documents: dict[Path, Document] = {}
        self._places: dict[Document, Path] = {}  # the folder that each was named in
        self._bytes = 0
        self.first = self._read(Path(os.path.realpath(grammar)), grammar, self._folder)

    def document(self, link: Link, source: Document) -> Document:
        named = self.find(link, source)
        if named is None:
            raise GrammarError(f"cannot refer to {link.uri}: there is no such file", link.line)
        if (real := Path(os.path.realpath(named))) in self._documents:
            return self._documents[real]
        return self._read(real, self.shown(named), named.parent)

    def find(self, link: Link, source: Document) -> Path | None:
        """None if there is no such file. What lies outside is refused, whether it exists or not."""
        base = source["base"] or source.meta.get("base", Setting()).value
        if is_address(link.uri) or is_address(base):
            problem = f"cannot refer to {link.uri}: addresses are never fetched"
            raise GrammarError(f"{problem}: copy it into the grammar's folder", link.line)
        steps = (base[: base.rfind("/") + 1], link.uri.partition("#")[0])
        relative = Path(*(unquote(step).replace("\0", "") for step in steps))
        named = Path(os.path.normpath(self._places[source] / relative))
        real = Path(os.path.realpath(named))
        if not (real.is_relative_to(self._folder) and named.is_relative_to(self._folder)):
            problem = f"cannot refer to {link.uri}, outside the grammar's folder"
            raise GrammarError(f"{problem}: copy it in", link.line)
        if not os.path.isfile(real):  # noqa: PTH113, since Path.is_file fails on a very long name
            return None
        if real not in self.files:
            self.files.append(real)
            self._bytes += real.stat().st_size
        if len(self.files) > MAX_FILES or self._bytes > MAX_BYTES:
            limit = f"{MAX_FILES:,} files and {MAX_BYTES >> 20} MB"
            raise GrammarError(f"a grammar can refer to at most {limit}", link.line)
        return named

    def shown(self, path: Path) -> Path:
        """As the user would write it."""
        return self._shown / path.relative_to(self._folder)

    def _read(self, real: Path, shown: Path, place: Path) -> Document:
        with naming(str(shown)):
            self._documents[real] = document = read_document(shown)
        self._places[document] = place
        return document


def is_address(uri: str) -> bool:
    return ":" in uri.partition("#")[0].partition("/")[0] or uri.startswith(("//", "\\\\"))
