"""Recognize telephone digit strings and short grammars in any accent."""

import os

from brogue.errors import BrogueError
from brogue.recognition.recognizer import Recognizer
from brogue.recognition.result import Alternative, Result, Word
from brogue.recognition.stream import Stream, Timeouts

__all__ = ["Alternative", "BrogueError", "Recognizer", "Result", "Stream", "Timeouts", "Word"]

# Left alone, ONNX Runtime stores a device identifier and reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
