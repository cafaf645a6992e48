"""Turns kept for tuning, when the operator asks: private recordings, and manifests of them."""

import hashlib
import json
import logging
import secrets
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import soundfile

from brogue import Result
from brogue.errors import BrogueError
from brogue.server.card_screen import CardScreen, DigitListener
from brogue.server.compiler import System
from brogue.server.question import Question
from brogue.server.settings import Source
from brogue.util.files import private_opener, replacing, writing

# Only a match has a transcript, which `evaluate` and `adapt` need on every row.
MANIFESTS = {"match": "turns.jsonl", "nomatch": "refused.jsonl"}
MAX_WAITING = 64  # turns. Calls never wait for the disk, so past this their turns are not kept
MIN_FREE_BYTES = 500 << 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    question: Question
    result: Result
    samples: np.ndarray
    call_id: str | None
    time: datetime


class TurnLog:
    def __init__(self, folder: Path, model: System) -> None:
        self._folder = folder.absolute()
        with writing(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._append(MANIFESTS["match"], "")
        self.listener = DigitListener(model)
        self.thread = ThreadPoolExecutor(1, thread_name_prefix="turns")
        self.room = threading.Semaphore(MAX_WAITING)
        self._is_failing = False

    def of_one_caller(self) -> CallerLog:
        return CallerLog(self)

    def write(self, turn: Turn, speaker: str) -> None:
        """A failure costs the record, and never the call."""
        try:
            with writing(self._folder):
                if shutil.disk_usage(self._folder).free < MIN_FREE_BYTES:
                    raise BrogueError(f"the disk of {self._folder} is nearly full: free some space")
                self._write(turn, speaker)
            self._is_failing = False
        except BrogueError as error:
            if not self._is_failing:
                log.warning("Turns are not being kept: %s", error)
            self._is_failing = True

    def _write(self, turn: Turn, speaker: str) -> None:
        result, entry = turn.result, turn.question.entry_for(turn.result)
        rate = turn.question.recognizer.sample_rate
        name = f"{turn.time:%Y-%m-%d/%H%M%S}-{secrets.token_hex(6)}.wav"
        with (
            replacing(self._folder / name, private=True) as unfinished,
            unfinished.open("wb") as file,
        ):
            soundfile.write(file, turn.samples.clip(-1, 1), rate, "PCM_16", format="WAV")
        row = {
            "audio_filepath": name,
            "duration": round(len(turn.samples) / rate, 3),
            "speaker": speaker,
            "time": turn.time.isoformat(timespec="seconds"),
            **turn.question.fields(result, turn.call_id),
            "grammar": self._written(entry.source),
            "grammar_name": result.grammar or entry.label,
            "text": result.text,
        }
        row = {key: cell for key, cell in row.items() if cell or cell == 0}
        self._append(MANIFESTS[result.status], json.dumps(row) + "\n")

    def _written(self, source: Source) -> str:
        """A grammar as a manifest names it. A client's phrases go into a file, once."""
        if isinstance(source, str):
            return source
        lines = "".join(" ".join(phrase.split()) + "\n" for phrase in source).encode()
        name = f"grammars/{hashlib.sha256(lines).hexdigest()[:16]}.txt"
        if not (self._folder / name).exists():
            with replacing(self._folder / name, private=True) as unfinished:
                unfinished.write_bytes(lines)
        return name

    def _append(self, manifest: str, line: str) -> None:
        """In one write, so that the workers' rows never mix."""
        with open(self._folder / manifest, "ab", buffering=0, opener=private_opener) as file:
            file.write(line.encode())


class CallerLog:
    """The turns of one call or upload, on their way through the screen for card numbers."""

    def __init__(self, turn_log: TurnLog) -> None:
        self._log = turn_log
        self._screen = CardScreen[Turn]()
        self._speaker = secrets.token_hex(6)
        self._has_gap = False

    def add(
        self, question: Question, result: Result, samples: np.ndarray, call_id: str | None
    ) -> None:
        if result.status == "noinput":
            return
        # The screen cannot vouch for a call of which it has missed a turn.
        self._has_gap = self._has_gap or not self._log.room.acquire(blocking=False)
        if not self._has_gap:
            turn = Turn(question, result, samples, call_id, datetime.now(UTC))
            self._log.thread.submit(self._take, turn)

    def close(self) -> None:
        if not self._has_gap:
            self._log.thread.submit(lambda: self._write(self._screen.finish()))

    def _take(self, turn: Turn) -> None:
        try:
            digits, is_keyed = self._log.listener.digits(turn.samples, turn.result)
            is_private = is_keyed or turn.question.is_sensitive
            self._write(self._screen.feed(turn, digits, turn.question.entries, is_private))
        except Exception:
            self._has_gap = True
            log.exception("A turn could not be kept")
        finally:
            self._log.room.release()

    def _write(self, turns: list[Turn]) -> None:
        for turn in turns:
            self._log.write(turn, turn.call_id or self._speaker)
