"""Recognize telephone digit strings and short grammars in any accent."""

import os

from brogue.errors import BrogueError
from brogue.language.english import spelled
from brogue.recognition.compiling import CompiledGrammar, compile_grammar
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.events import Partial, SpeechStarted
from brogue.recognition.recognizer import Recognizer
from brogue.recognition.result import Alternative, Result, Word
from brogue.recognition.session import Session
from brogue.recognition.stream import Stream

__all__ = [
    "Alternative",
    "BrogueError",
    "CompiledGrammar",
    "Partial",
    "Recognizer",
    "Result",
    "Session",
    "SpeechStarted",
    "Stream",
    "Timeouts",
    "Word",
    "compile_grammar",
    "spelled",
]

# Left alone, ONNX Runtime stores a device identifier and reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
