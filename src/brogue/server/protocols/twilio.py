"""Twilio's Media Streams.

Twilio takes back only audio, `mark` and `clear`. So events go to the operator's webhook, whose
reply may be a `config` or an `eof`. With no webhook, a result is the name of a mark.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from brogue import Result
from brogue.recognition.events import Event, SpeechStarted
from brogue.server.call import Command
from brogue.server.limits import MAX_ITEMS
from brogue.server.protocols.base import Message, Reply, Serializer, from_base64
from brogue.server.refusal import INVALID, Refusal
from brogue.server.settings import CallSettings

ENCODINGS = {"audio/x-mulaw": "ulaw", "audio/x-alaw": "alaw"}


class Twilio(Serializer):
    uses_webhook = True
    _stream: object = None
    _call_sid: object = None
    _parameters: Mapping[str, object] = {}  # the application's own
    _has_stopped = False

    def read(self, message: Message) -> Command:
        match message:
            case {"event": "media", "media": {"track": "outbound", "payload": str(audio)}}:
                return Command(played=from_base64(audio))
            case {"event": "media", "media": {"payload": str(audio)}}:
                return Command(from_base64(audio))
            case {"event": "dtmf", "dtmf": {"digit": str(key)}}:
                return Command(keys=key)
            case {"event": "start", "start": dict(start), **rest}:
                self._stream = start.get("streamSid") or rest.get("streamSid")
                return Command(settings=self._settings(start))
            case {"event": "stop"}:
                self._has_stopped = True
                return Command(ends_turn=True, ends_call=True)
            case {"event": "media" | "dtmf" | "start" as event}:
                raise Refusal(INVALID, f"the `{event}` message lacks a part that Twilio sends")
            case {"config": dict(settings)}:
                return Command(settings=settings)
            case {"eof": _}:
                return Command(ends_call=True)
            case dict():  # `connected`, our own `mark`, or a webhook's reply that asks for nothing
                return Command()
        raise Refusal(INVALID, "send audio in `media` messages")

    def write(self, command: Command, events: Sequence[Event]) -> list[Reply]:
        replies: list[Reply] = []
        for event in events:
            if isinstance(event, SpeechStarted):
                replies.append({"event": "clear", "streamSid": self._stream})
            elif notice := self.notice(event):
                replies.append(self._mark(notice))
        return replies

    def error(self, refusal: Refusal) -> Reply:
        return self._mark(self._notice("error", error=str(refusal), code=refusal.reason.code))

    def notice(self, event: Event | Refusal) -> Reply | None:
        match event:
            case SpeechStarted():
                return self._notice("speech_started", time=event.time)
            case Result(status="noinput") if self._has_stopped and self.call.turns > 1:
                return None  # the silence between an answer and `stop` is no second answer
            case Result():
                return self._notice("result", **self.fields(event), text=event.text)
            case Refusal():
                return self._notice("error", error=str(event), code=event.reason.code)
        return None

    def _settings(self, start: Mapping[str, Any]) -> dict[str, Any]:
        media, parameters = start.get("mediaFormat") or {}, parameters_of(start)
        if not isinstance(media, dict):
            raise Refusal(INVALID, "mediaFormat must be a JSON object", "mediaFormat")
        if len(parameters) > MAX_ITEMS:
            raise Refusal(INVALID, f"a stream may have {MAX_ITEMS} parameters")
        # A name near a setting's is taken as one, so that a misspelling is refused.
        ours = {
            name: value
            for name, value in parameters.items()
            if name == "api_key" or CallSettings.nearest(name)
        }
        self._parameters = {name: value for name, value in parameters.items() if name not in ours}
        self._call_sid = start.get("callSid")
        encoding = str(media.get("encoding", "audio/x-mulaw"))
        return {
            "call_id": self._call_sid,
            "encoding": ENCODINGS.get(encoding, encoding),
            "sample_rate": media.get("sampleRate", 8000),
            **ours,
        }

    def _notice(self, event: str, **fields: object) -> Reply:
        call = {"call_id": self.call.settings.call_id or self._call_sid, "stream_sid": self._stream}
        return {"event": event, **call, "parameters": self._parameters, **fields}

    def _mark(self, notice: Reply) -> Reply:
        return {"event": "mark", "streamSid": self._stream, "mark": {"name": json.dumps(notice)}}


def parameters_of(start: Mapping[str, Any]) -> Mapping[str, Any]:
    """The `<Parameter>` elements of the stream."""
    parameters = start.get("customParameters")
    return parameters if isinstance(parameters, dict) else {}
