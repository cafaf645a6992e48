"""Utterance ids that are unique and safe as relative file names."""

import re
from collections import Counter
from unicodedata import normalize

# File systems allow 255, and a number and a suffix may follow.
LONGEST_BYTES = 200
_UNSAFE = re.compile(r"[^\w.+@-]+")


def safe_name(name: str) -> str:
    """Keep the folders, but nothing that leaves them or that upsets a shell, CTM or trn."""
    parts = (_UNSAFE.sub("_", part).strip(".") for part in normalize("NFC", name).split("/"))
    return "/".join(_shortened(part) for part in parts if part) or "utterance"


def _shortened(part: str) -> str:
    return part.encode()[-LONGEST_BYTES:].decode(errors="ignore").lstrip(".") or "_"


class UniqueNames:
    """Numbers the repeats of a name. Case is ignored, as some file systems ignore it."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        key = name.casefold()
        self._uses[key] += 1
        # No safe name holds a tilde, so a numbered name cannot meet another.
        return name if self._uses[key] == 1 else f"{name}~{self._uses[key]}"
