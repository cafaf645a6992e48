"""A serializer for each live protocol. A call's first message tells which one it speaks."""

from brogue.server.protocols.asterisk import Asterisk
from brogue.server.protocols.base import Message, Serializer
from brogue.server.protocols.jambonz import Jambonz
from brogue.server.protocols.twilio import Twilio
from brogue.server.protocols.vosk import Vosk


def serializer_for(first: Message) -> type[Serializer]:
    match first:
        case {"type": "start"}:
            return Jambonz
        case {"event": _}:
            return Twilio
        case {"request": _}:
            return Asterisk
    return Vosk
