"""The Asterisk External Application Protocol (AEAP), behind the dialplan's speech applications.

`Set(SPEECH_ENGINE(name)=value)` arrives as a `set`, and `${SPEECH_ENGINE(name)}` as a `get`.
Asterisk waits for the response to each. A `set` of results from us ends `SpeechBackground`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from brogue import Result
from brogue.recognition.events import Event, SpeechStarted
from brogue.server.call import Command
from brogue.server.limits import MAX_ITEMS
from brogue.server.protocols.base import SPEAKING, Message, Reply, Serializer
from brogue.server.refusal import INVALID, Refusal

ENCODINGS = {"ulaw": "ulaw", "alaw": "alaw", "slin": "pcm16"}
MAX_SCORE = 1000  # what Asterisk gives to keys
NO_RESULT = Result("noinput")


class Asterisk(Serializer):
    _request: Mapping[str, Any] = {}
    _codec: object = None
    _result: Result | None = None

    def read(self, message: Message) -> Command:
        if isinstance(message, bytes):
            return Command(message)
        if "response" in message:
            return Command()
        self._request = message
        match message:
            case {"request": "setup", "codecs": list(codecs)}:
                return Command(settings=self._setup(codecs, message.get("params") or {}))
            # Asterisk gathers the keys itself, and hands them over when the last has been pressed.
            case {"request": "set", "params": {"dtmf": str(keys)}}:
                return Command(keys=keys, starts_turn=True, ends_turn=True)
            case {"request": "set", "params": {"results_type": kind}}:
                return Command(settings={"max_alternatives": 5 if kind == "nbest" else 0})
            case {"request": "set", "params": dict(settings)}:
                return Command(settings=settings, starts_turn=True)
            case {"request": "get", "params": ["results"]}:
                return Command(ends_turn=self._result is None, settings={})
            case {"request": "get", "params": list(names)} if len(names) <= MAX_ITEMS:
                return Command(settings={})
        raise Refusal(INVALID, "a request must be a `setup` with codecs, or a `set` or `get`")

    def write(self, command: Command, events: Sequence[Event]) -> list[Reply]:
        results = [event for event in events if isinstance(event, Result)]
        if command.starts_turn:
            self._result = None
        if results:
            # If the grammar ended the turn before the last key, there were too many.
            spoken = [result for result in results if result.status != "noinput"]
            is_overrun = command.keys and len(spoken) > 1
            too_long = Result("nomatch", mode="dtmf", reason="too_long", heard=command.keys or "")
            self._result = too_long if is_overrun else (spoken or results)[-1]
        if command.audio is None:
            return [self._response()] if command != Command() else []
        if self._result and results:
            return [_set_results(self._results(self._result))]
        if self.call.settings.barge_in and any(isinstance(one, SpeechStarted) for one in events):
            self._result = None
            return [_set_results([{"text": SPEAKING, "score": 0, "grammar": ""}])]
        return []

    def error(self, refusal: Refusal) -> Reply:
        return self._envelope() | {"error_msg": str(refusal)}

    def _setup(self, codecs: Sequence[Any], settings: object) -> dict[str, Any]:
        names = (str(codec.get("name")) for codec in codecs if isinstance(codec, dict))
        self._codec = codec = next((name for name in names if name in ENCODINGS), None)
        if codec is None or not isinstance(settings, dict):
            raise Refusal(INVALID, f"offer one of the codecs {', '.join(ENCODINGS)}", "codecs")
        return {"encoding": ENCODINGS[codec], **settings}

    def _envelope(self) -> Reply:
        return {"response": self._request.get("request"), "id": self._request.get("id")}

    def _response(self) -> Reply:
        match self._request:
            case {"request": "setup"}:
                return self._envelope() | {"codecs": [{"name": self._codec}]}
            case {"request": "get", "params": names}:
                return self._envelope() | {"params": {str(n): self._get(str(n)) for n in names}}
        return self._envelope()

    def _get(self, name: str) -> object:
        """A part of the latest result, one of its slots, or a setting. A dialplan has only text."""
        result = self._result or NO_RESULT
        if name == "results":
            return self._results(result)
        known = dict(self.call.settings) | self.fields(result)
        known |= {"grammar": self.name_of(result), "text": result.text}
        if self._result is None:
            known |= {"status": SPEAKING if self.call.speaking else "listening", "reason": None}
        if name.startswith("slots."):
            value = result.slots.get(name.removeprefix("slots."))
        elif name in known:
            value = known[name]
        else:
            raise Refusal(INVALID, f"there is no {name[:50]!r} to get: try status, value or reason")
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    def _results(self, result: Result) -> list[Reply]:
        best = _scored(self.text_of(result), result.confidence) | self.fields(result)
        others = result.alternatives[: max(self.call.settings.max_alternatives - 1, 0)]
        ranked = [best, *(_scored(other.value, other.confidence) for other in others)]
        grammar = self.name_of(result)
        # Asterisk puts each result in front of the one before.
        return [one | {"grammar": grammar, "best": rank} for rank, one in enumerate(ranked)][::-1]


def _scored(text: str, confidence: float) -> Reply:
    return {"text": text, "score": round(MAX_SCORE * confidence)}


def _set_results(results: list[Reply]) -> Reply:
    return {"request": "set", "id": str(uuid4()), "params": {"results": results}}
