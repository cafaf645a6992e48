"""A folder of audio files, each with its transcript beside it."""

from pathlib import Path

from brogue.audio import SUFFIXES
from brogue.corpus.rows import BadRow, Row, Rows
from brogue.errors import BrogueError
from brogue.util.files import read_text

TRANSCRIPT_SUFFIXES = (".lab", ".txt")


def read_folder(folder: Path) -> Rows:
    """As in the Montreal Forced Aligner, a subfolder is a speaker."""
    files = sorted(path.relative_to(folder) for path in folder.rglob("*"))
    visible = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    transcripts = {
        file.with_suffix(""): folder / file
        for suffix in reversed(TRANSCRIPT_SUFFIXES)
        for file in visible
        if file.suffix.lower() == suffix
    }
    for file in visible:
        if file.suffix.lower() in SUFFIXES:
            yield _row(folder, file, transcripts.get(file.with_suffix("")))


def _row(folder: Path, audio: Path, transcript: Path | None) -> Row | BadRow:
    if transcript is None:
        return BadRow(str(folder / audio), f"no transcript: write it in {audio.stem}.txt")
    try:
        text = read_text(transcript)
    except BrogueError as error:
        return BadRow(str(folder / audio), str(error))
    cells = {"audio": str(audio), "text": text, "speaker": "/".join(audio.parts[:-1])}
    return Row(f"{transcript}:1", cells, (folder.absolute(),))
