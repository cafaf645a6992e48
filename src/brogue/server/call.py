"""One live call: what each message of Vosk's protocol does."""

import time
from collections.abc import Mapping
from typing import Any

from brogue.recognition.result import Result
from brogue.recognition.turns import SAMPLE_BYTES, Turns
from brogue.server import vosk
from brogue.server.limits import MAX_EMPTY_MESSAGES
from brogue.server.refusal import INVALID, TOO_LARGE, Refusal, blaming, validated
from brogue.server.service import Service

# A long message goes to the threads in slices, so that other calls get their turn in between.
SLICE_SECONDS = 1


class Call:
    def __init__(self, service: Service) -> None:
        self._service, self._pool = service, service.calls
        self._config = vosk.Config()
        self._engine = service.engines.default
        self._seconds = 0.0  # of audio
        self._empty_messages = 0
        self._restart()

    async def configure(self, settings: Any) -> None:
        """Change some settings. That drops the turn in progress."""
        if not isinstance(settings, Mapping):
            raise Refusal(INVALID, "the config must be a JSON object", "config")
        self._count_message()
        replaced = {"phrase_list"} if "grammar" in settings else None
        config = validated(vosk.Config, {**self._config.model_dump(exclude=replaced), **settings})
        if config != self._config:
            with blaming("grammar"):
                self._engine = await self._service.engines.get(config.choice)
            self._config = config
            self._restart()

    async def hear(self, pcm: bytes) -> str:
        """The reply to audio. Most 20 ms frames change nothing, and those need no thread."""
        self._count_message()
        self._seconds += len(pcm) / self._bytes_per_second
        if self._seconds > (limit := self._service.limits.call_seconds):
            raise Refusal(TOO_LARGE, f"a call may hold {limit:g} s of audio: start another")
        self._gathered += pcm
        if len(self._gathered) < self._wanted_bytes:
            return self._partial
        arrival, self._empty_messages = time.perf_counter(), 0
        results = await self._recognize_gathered()
        return self._reply(results, arrival) if results else self._partial

    async def end_turn(self) -> str:
        """The reply to `reset` and `eof`."""
        self._count_message()
        arrival = time.perf_counter()
        results = await self._recognize_gathered()
        results.append(await self._pool.run(self._turns.finish))
        self._note_progress()
        return self._reply(results, arrival)

    def _count_message(self) -> None:
        self._empty_messages += 1
        if self._empty_messages > MAX_EMPTY_MESSAGES:
            message = f"{MAX_EMPTY_MESSAGES} messages in a row held next to no audio: send frames"
            raise Refusal(INVALID, message)

    def _restart(self) -> None:
        config = self._config
        self._turns = Turns(self._engine, config.sample_rate, config.timeouts, self._seconds)
        self._bytes_per_second = SAMPLE_BYTES * config.sample_rate
        self._gathered = b""
        self._note_progress()

    async def _recognize_gathered(self) -> list[Result]:
        pcm, self._gathered = self._gathered, b""
        self._pool.audio_seconds.inc(len(pcm) / self._bytes_per_second)
        results, size = [], SLICE_SECONDS * self._bytes_per_second
        for start in range(0, len(pcm), size):
            results += await self._pool.run(self._feed, pcm[start : start + size])
        return results

    def _feed(self, pcm: bytes) -> list[Result]:
        results = self._turns.feed(pcm)
        self._note_progress()
        return results

    def _note_progress(self) -> None:
        self._partial = vosk.partial_reply(self._turns.partial if self._config.partials else "")
        self._wanted_bytes = self._turns.wanted_bytes

    def _reply(self, results: list[Result], arrival: float) -> str:
        for result in results:
            self._pool.count(result, time.perf_counter() - arrival)
        return vosk.result_reply(vosk.as_one(results), self._config)
