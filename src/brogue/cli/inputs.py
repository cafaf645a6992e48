"""What a command reads, so that `check_output` can keep it from being written over."""

from collections.abc import Iterable
from pathlib import Path

from brogue.corpus import Utterance
from brogue.model import BUNDLED
from brogue.util.files import FilePath


def files_read(*arguments: FilePath | None, corpus: Iterable[Utterance] = ()) -> set[FilePath]:
    """The arguments, a bundled model's file, and each row's recording, transcript and grammar."""
    files = {BUNDLED.get(one, one) if isinstance(one, str) else one for one in arguments if one}
    for utterance in corpus:
        files |= {utterance.audio, utterance.origin.rpartition(":")[0]}
        if isinstance(utterance.grammar, Path):
            files.add(utterance.grammar)
    return files
