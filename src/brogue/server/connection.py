"""The one loop that serves a live call in any protocol: admit it, pass messages on, hang up."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import closing, suppress

from brogue.errors import BrogueError
from brogue.recognition.events import Event
from brogue.server.access import Access, key_of
from brogue.server.call import Call, Command
from brogue.server.frames import Message
from brogue.server.protocols import Vosk, serializer_for
from brogue.server.protocols.base import Reply, Serializer, parsed
from brogue.server.protocols.twilio import parameters_of
from brogue.server.refusal import INVALID, TIMED_OUT, WEBHOOK_FAILED, Refusal
from brogue.server.service import Service
from brogue.server.settings import from_address
from brogue.server.webhook import Webhook
from brogue.server.websocket import WebSocket, framed

# Asterisk hangs up unless the one that it offers comes back.
VOSK_MODULE, AEAP = "ws", "speech_to_text"
QUIET_FRAME = Command(b"")


async def take_call(service: Service, access: Access, socket: WebSocket) -> None:
    with closing(Call(service)) as call:
        await Connection(service, access, socket, call).run()


class Connection:
    def __init__(self, service: Service, access: Access, socket: WebSocket, call: Call) -> None:
        self._service, self._access, self._socket, self._call = service, access, socket, call
        self._protocol: Serializer = Vosk(call)
        self._has_begun = False
        self._webhook: Webhook | None = None
        self._acknowledgement = b""  # the reply to a frame that changes nothing

    async def run(self) -> None:
        limits = self._service.limits
        self._socket.patience = limits.idle_seconds
        try:
            async with asyncio.timeout(limits.call_seconds):
                await self._admit_and_converse()
        except Refusal as refusal:
            await self._refuse(refusal)
        except BrogueError as error:
            await self._refuse(Refusal(INVALID, str(error)))
        except TimeoutError:
            longest, idle = limits.call_seconds, limits.idle_seconds
            message = f"a call may last {longest:g} s, and be idle for {idle:g} s: start another"
            await self._refuse(Refusal(TIMED_OUT, message))
        except EOFError:
            pass
        self._socket.close()

    async def _admit_and_converse(self) -> None:
        socket, request = self._socket, self._socket.request
        self._access.check_site(request)
        key, is_twilio = key_of(request), request.scope["path"].rstrip("/").endswith("/twilio")
        if is_twilio and self._access.api_key and not key:
            key = await self._key_in_start_message()
        self._access.check_key(key)
        with self._service.calls.place():
            offered = request.headers.get("sec-websocket-protocol", "").replace(",", " ").split()
            settings = from_address(request.query_params.multi_items())
            if VOSK_MODULE in offered:
                # After a refusal, it would give the dialplan the last partial as a sure answer.
                settings.setdefault("partials", False)
            await self._call.perform(Command(settings=settings, starts_turn=True))
            if not socket.is_accepted:
                socket.accept(next((name for name in offered if name in (VOSK_MODULE, AEAP)), None))
            while not await self._exchange():
                pass

    async def _key_in_start_message(self) -> bytes:
        """Twilio can send neither a header of ours nor a query. Until then it holds no place."""

        def key_in(message: Message) -> bytes | None:
            match parsed(message):
                case {"event": "connected"}:
                    return None
                case {"event": "start", "start": dict(start)}:
                    self._socket.put_back(message)
                    return str(parameters_of(start).get("api_key", "")).encode(errors="replace")
            return b""

        with self._service.calls.place():  # a full server says so while a proxy can still retry
            self._socket.accept(None)
        async with asyncio.timeout(self._service.limits.request_seconds):
            return await self._socket.next(key_in)

    async def _exchange(self) -> bool:
        """Serve messages up to one that needs waiting for. True if the call is over."""
        command = await self._socket.next(self._take)
        events = await self._call.perform(command)
        if self._webhook is None:
            self._reply(command, events)
            return command.ends_call
        # The caller's audio waits for the answer, so that a new grammar hears all of the next turn.
        notices = filter(None, map(self._protocol.notice, events))
        answers = [await self._webhook.post(notice) for notice in notices]
        for answer in filter(None, reversed(answers)):
            self._socket.put_back(answer)
        return command.ends_call

    def _reply(self, command: Command, events: list[Event]) -> None:
        if command.audio is not None and not events:
            return self._socket.send(self._acknowledgement)
        replies = self._protocol.write(command, events)
        self._socket.send(frames := _framed(replies))
        quiet = self._protocol.write(QUIET_FRAME, ())
        self._acknowledgement = frames if quiet == replies else _framed(quiet)

    def _take(self, message: Message) -> Command | None:
        content = parsed(message)
        if not self._has_begun:
            self._has_begun, self._protocol = True, serializer_for(content)(self._call)
            self._acknowledgement = _framed(self._protocol.write(QUIET_FRAME, ()))
            if self._protocol.uses_webhook and self._service.webhook:
                self._webhook, self._socket.is_heard_out = self._service.webhook, True
        command = self._protocol.read(content)
        if not self._call.gather(command):
            return command
        if command.audio is not None:
            self._socket.send(self._acknowledgement)
        return None

    async def _refuse(self, refusal: Refusal) -> None:
        """Before the handshake it is an HTTP error, and after it a last message."""
        self._service.count_refusal(refusal)
        if not self._socket.is_accepted:
            return self._socket.reject(refusal.response())
        if self._webhook is None:
            self._socket.send(_framed([self._protocol.error(refusal)]))
        elif refusal.reason != WEBHOOK_FAILED and (notice := self._protocol.notice(refusal)):
            with suppress(Refusal):
                await self._webhook.post(notice)
        self._socket.close(refusal.reason.close_code, refusal.reason.code)


def _framed(replies: Iterable[Reply]) -> bytes:
    return framed(map(json.dumps, replies))
