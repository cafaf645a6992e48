"""Vosk's protocol: exactly one reply to each message of audio, and none to a config."""

from collections.abc import Sequence
from dataclasses import replace

from brogue.recognition.events import Event, SpeechStarted
from brogue.recognition.result import Alternative, Result
from brogue.server.call import Command
from brogue.server.protocols.base import SPEAKING, Message, Reply, Serializer, from_base64
from brogue.server.refusal import INVALID, Refusal


class Vosk(Serializer):
    text = "words"

    def read(self, message: Message) -> Command:
        match message:
            case bytes():
                return Command(message)
            case {"config": dict(settings)}:
                return Command(settings=settings)
            case {"config": _}:
                raise Refusal(INVALID, "the config must be a JSON object", "config")
            case {"reset": _}:
                return Command(ends_turn=True)
            case {"eof": _}:
                return Command(ends_turn=True, ends_call=True)
            case {"dtmf": str() | int() as keys}:
                return Command(keys=str(keys))
            case {"play": str(audio)}:
                return Command(played=from_base64(audio))
        raise Refusal(
            INVALID,
            'a text message must be {"config": {...}}, {"reset": 1}, {"eof": 1}, {"dtmf": "5"} or '
            '{"play": "BASE64"}: send audio in binary messages',
        )

    def write(self, command: Command, events: Sequence[Event]) -> list[Reply]:
        call = self.call
        if command.settings is not None or command.played is not None:
            return []
        if results := [event for event in events if isinstance(event, Result)]:
            return [self._result(_as_one(results))]
        if call.settings.barge_in and any(isinstance(one, SpeechStarted) for one in events):
            return [{"text": SPEAKING, SPEAKING: True}]
        partial: Reply = {"partial": call.partial if call.settings.partials else ""}
        return [partial | {SPEAKING: True} if call.speaking else partial]

    def error(self, refusal: Refusal) -> Reply:
        # Jitsi and FreeSWITCH read `text` from every reply that is not a partial.
        return {"error": str(refusal), "code": refusal.reason.code, "text": ""}

    def _result(self, result: Result) -> Reply:
        settings = self.call.settings
        words = [
            {"word": word.text, "start": word.start, "end": word.end, "conf": word.confidence}
            for word in result.words
        ]
        timed: Reply = {"result": words} if settings.words and words else {}
        reply = self.fields(result) | {"text": self.text_of(result)} | timed
        if settings.max_alternatives:
            ranked = [_answer(result) | timed, *map(_answer, result.alternatives)]
            reply["alternatives"] = ranked[: settings.max_alternatives]
        return reply


def _as_one(results: Sequence[Result]) -> Result:
    """A message gets one reply, even if it is so long that several turns end in it.

    It is a match only if all that was said matched.
    """
    spoken = [result for result in results if result.status != "noinput"] or results[-1:]
    if len(spoken) == 1:
        return spoken[0]
    heard = " ".join(result.heard for result in spoken if result.heard)
    if refused := [result for result in spoken if result.status != "match"]:
        return replace(refused[0], heard=heard)
    grammars = {result.grammar for result in spoken}
    return Result(
        "match",
        " ".join(str(result.value) for result in spoken),
        " ".join(result.text for result in spoken),
        min(result.confidence for result in spoken),
        tuple(word for result in spoken for word in result.words),
        grammar=grammars.pop() if len(grammars) == 1 else None,
        mode=spoken[-1].mode,
        heard=heard,
    )


def _answer(answer: Result | Alternative) -> Reply:
    return {"text": answer.text, "value": answer.value, "confidence": answer.confidence}
