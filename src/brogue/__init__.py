"""Recognize telephone digit strings and short grammars in any accent."""

from brogue.errors import BrogueError
from brogue.recognizer import Recognizer
from brogue.result import Alternative, Result, Word
from brogue.stream import Stream, Timeouts

__all__ = ["Alternative", "BrogueError", "Recognizer", "Result", "Stream", "Timeouts", "Word"]
