"""The messages of Vosk's WebSocket protocol."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from brogue.lexicon.numbers import DIGIT_WORDS
from brogue.recognition.result import Alternative, Result, Word
from brogue.recognition.stream import Timeouts
from brogue.server.engines import Choice
from brogue.server.refusal import INVALID, Refusal

COMMANDS = ("config", "reset", "eof")
Seconds = Annotated[float, Field(gt=0)]


class Config(BaseModel):
    """Vosk's settings, then ours. Any other, such as Vosk's `model` path, is ignored."""

    sample_rate: int = Field(default=8000, ge=4000, le=192_000)
    words: bool = True
    max_alternatives: int = Field(default=0, ge=0)
    phrase_list: tuple[str, ...] | None = None

    grammar: str | None = None
    partials: bool = True
    text: Literal["words", "value"] = "words"  # some clients read no other field
    no_input_timeout: Seconds = Timeouts.no_input
    complete_timeout: Seconds = Timeouts.complete
    incomplete_timeout: Seconds = Timeouts.incomplete

    @property
    def timeouts(self) -> Timeouts:
        return Timeouts(self.no_input_timeout, self.complete_timeout, self.incomplete_timeout)

    @property
    def choice(self) -> Choice | None:
        # "[unk]" asks Vosk to refuse other speech, which we always do.
        phrases = tuple(phrase for phrase in self.phrase_list or () if phrase != "[unk]")
        # Vosk takes a phrase's words in any order, so its examples ask for digits like this.
        if len(phrases) == 1 and set(phrases[0].split()) - {"oh"} == set(DIGIT_WORDS):
            return "digits"
        return phrases or self.grammar


def read_command(text: str) -> tuple[str, Any]:
    """The name of a text message's command, and its argument."""
    try:
        message = json.loads(text)
    except ValueError, RecursionError:
        message = None
    for name in COMMANDS:
        if isinstance(message, dict) and name in message:
            return name, message[name]
    raise Refusal(
        INVALID,
        'a text message must be {"config": {...}}, {"reset": 1} or {"eof": 1}: '
        "send audio in binary messages",
    )


def partial_reply(words: str) -> str:
    return json.dumps({"partial": words})


def result_reply(result: Result, config: Config) -> str:
    timed = {"result": _timed(result.words)} if config.words and result.words else {}
    reply: dict[str, object] = {"status": result.status, **_answer(result), **timed}
    if config.text == "value":
        reply["text"] = result.value or ""
    if config.max_alternatives:
        ranked = [{**_answer(result), **timed}, *map(_answer, result.alternatives)]
        reply["alternatives"] = ranked[: config.max_alternatives]
    return json.dumps(reply)


def error_reply(refusal: Refusal) -> str:
    # Jitsi and FreeSWITCH read `text` from every reply that is not a partial.
    return json.dumps({"error": str(refusal), "code": refusal.reason.code, "text": ""})


def as_one(results: Sequence[Result]) -> Result:
    """A message gets one reply, even if it is so long that several turns end in it."""
    spoken = [result for result in results if result.status != "noinput"] or results
    matches = [result for result in spoken if result.status == "match"]
    if len(spoken) == 1 or not matches:
        return spoken[-1]
    return Result(
        "match",
        " ".join(str(match.value) for match in matches),
        " ".join(match.text for match in matches),
        min(result.confidence for result in spoken),
        tuple(word for match in matches for word in match.words),
    )


def _answer(answer: Result | Alternative) -> dict[str, object]:
    return {"text": answer.text, "value": answer.value, "confidence": answer.confidence}


def _timed(words: Sequence[Word]) -> list[dict[str, object]]:
    return [
        {"word": word.text, "start": word.start, "end": word.end, "conf": word.confidence}
        for word in words
    ]
