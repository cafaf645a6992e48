"""jambonz's protocol for a custom speech vendor."""

from collections.abc import Mapping, Sequence
from typing import Any

from brogue import Result
from brogue.language.english import ENGLISH
from brogue.recognition.events import Event, Partial
from brogue.server.call import Command
from brogue.server.protocols.base import SPEAKING, Message, Reply, Serializer
from brogue.server.refusal import INVALID, Refusal

ENCODINGS = {"LINEAR16": "pcm16", "MULAW": "ulaw", "ALAW": "alaw"}
# It barges in on an interim transcript, but takes an empty one for the end of an utterance.
NO_WORDS_YET = "..."


class Jambonz(Serializer):
    _language = "en-US"

    def read(self, message: Message) -> Command:
        match message:
            case bytes():
                return Command(message)
            case {"type": "start"}:
                return Command(settings=self._settings(message))
            case {"type": "stop"}:
                return Command(ends_turn=True, ends_call=True)
        raise Refusal(INVALID, "a text message must be of the type `start` or `stop`")

    def write(self, command: Command, events: Sequence[Event]) -> list[Reply]:
        replies = []
        for event in events:
            if isinstance(event, Result):
                # The silence between an answer and `stop` is no second answer.
                if not (command.ends_call and event.status == "noinput" and self.call.turns > 1):
                    replies.append(self._final(event))
            elif self.call.settings.partials:
                words = event.text if isinstance(event, Partial) else ""
                interim = self._transcription(False, [(words or NO_WORDS_YET, 0.0)])
                replies.append(interim | {SPEAKING: True})
        return replies

    def error(self, refusal: Refusal) -> Reply:
        return {"type": "error", "error": str(refusal), "code": refusal.reason.code}

    def _settings(self, start: Mapping[str, Any]) -> dict[str, Any]:
        self._language = str(start.get("language") or self._language)
        if not ENGLISH.has_tag(self._language):
            raise Refusal(INVALID, f"language: only {ENGLISH.name} is recognized", "language")
        if not isinstance(options := start.get("options") or {}, dict):
            raise Refusal(INVALID, "the options must be a JSON object", "options")
        encoding = str(start.get("encoding", "LINEAR16"))
        return {
            "sample_rate": start.get("sampleRateHz", 8000),
            "encoding": ENCODINGS.get(encoding, encoding),
            "partials": start.get("interimResults", False),
            **({"call_id": options.pop("callSid")} if "callSid" in options else {}),
            **options,
        }

    def _final(self, result: Result) -> Reply:
        as_words = self.call.settings.text == "words"
        others = [
            (one.text if as_words else one.value, one.confidence) for one in result.alternatives
        ]
        ranked = [(self.text_of(result), result.confidence), *others]
        count = max(self.call.settings.max_alternatives, 1)
        return self._transcription(True, ranked[:count]) | self.fields(result)

    def _transcription(self, is_final: bool, ranked: Sequence[tuple[str, float]]) -> Reply:
        return {
            "type": "transcription",
            "is_final": is_final,
            "alternatives": [{"transcript": text, "confidence": sure} for text, sure in ranked],
            "channel": 1,
            "language": self._language,
        }
