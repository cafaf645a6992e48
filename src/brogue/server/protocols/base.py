"""What a protocol does: it turns messages into commands, and events into replies."""

import base64
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from brogue import Result
from brogue.recognition.events import Event
from brogue.server.call import Call, Command
from brogue.server.refusal import INVALID, Refusal

type Message = bytes | dict[str, Any]
type Reply = dict[str, object]

JSON_START = re.compile(rb'\s*\{\s*"')
SPEAKING = "speaking"


class Serializer(ABC):
    text = "value"  # what a client gets as the text of a result, unless it chooses
    uses_webhook = False

    def __init__(self, call: Call) -> None:
        self.call = call

    @abstractmethod
    def read(self, message: Message) -> Command: ...

    @abstractmethod
    def write(self, command: Command, events: Sequence[Event]) -> list[Reply]:
        """The replies to a command that led to these events."""

    @abstractmethod
    def error(self, refusal: Refusal) -> Reply:
        """The last reply before the server hangs up."""

    def notice(self, event: Event | Refusal) -> Reply | None:
        """What the webhook is told."""
        return None

    def fields(self, result: Result) -> Reply:
        return self.call.question.fields(result, self.call.settings.call_id)

    def text_of(self, result: Result) -> str:
        match self.call.settings.text or self.text:
            case "status":
                return (
                    f"{result.status}:{result.reason or self.name_of(result)}:{result.value or ''}"
                )
            case "value":
                return result.value or ""
        return result.text

    def name_of(self, result: Result) -> str:
        """The grammar that matched, for a client with one place for it however many it named."""
        if result.status != "match":
            return ""
        return result.grammar or self.call.question.entry_for(result).label


def parsed(message: str | bytes) -> Message:
    """Audio, or a JSON object. Some clients send their JSON in binary messages too."""
    if isinstance(message, bytes) and not JSON_START.match(message):
        return message
    try:
        content = json.loads(message.rstrip(b"\0") if isinstance(message, bytes) else message)
    except ValueError, RecursionError:
        return message if isinstance(message, bytes) else {}
    return content if isinstance(content, dict) else {}


def from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise Refusal(INVALID, "audio in a text message must be in base64") from error
