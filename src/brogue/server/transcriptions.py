"""OpenAI's `POST /v1/audio/transcriptions`."""

import io
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from brogue import audio
from brogue.server.question import Question
from brogue.server.refusal import blaming
from brogue.server.service import Service
from brogue.server.settings import Encoding, Rate, Settings, from_pairs
from brogue.server.transcript import Transcript
from brogue.server.upload import read_upload, unless_abandoned

RESULT_HEADERS = ("Brogue-Status", "Brogue-Confidence")
PEAKS_PER_SECOND = 100
Listed = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class UploadSettings(Settings):
    # The rest of OpenAI's, and what clients of servers like it add.
    ignored = frozenset(
        "file prompt language languages keywords temperature chunking_strategy known_speaker_names "
        "known_speaker_references user hotwords vad_filter".split()
    )

    model: str = ""
    response_format: Literal["json", "text", "verbose_json", "srt", "vtt"] = "json"
    timestamp_granularities: Annotated[tuple[Literal["word", "segment"], ...], Listed] = (
        "segment",
    )
    include: Annotated[tuple[Literal["logprobs", "peaks"], ...], Listed] = ()
    stream: bool = False
    sample_rate: Rate | None = None  # these two are for audio with no header
    encoding: Encoding | None = None


async def transcribe(service: Service, request: Request) -> Response:
    with service.uploads.place():
        async with read_upload(request, service) as (form, upload):
            settings = UploadSettings().updated(from_pairs(form.multi_items()))
            # Many programs let their user set only the model, so that may name the grammar too.
            if settings.choice is None and service.catalog.knows(settings.model):
                settings = settings.updated({"grammar": settings.model})
            transcript = await unless_abandoned(request, _recognize(service, settings, upload))
    response, result = _respond(transcript, settings), transcript.result
    values = (result.status, f"{result.confidence:.4f}")
    response.headers.update(dict(zip(RESULT_HEADERS, values, strict=True)))
    return response


async def _recognize(service: Service, settings: UploadSettings, upload: UploadFile) -> Transcript:
    arrival, is_unwanted = time.perf_counter(), threading.Event()
    question = await service.catalog.question(settings)
    work = partial(_hear, service, settings, question, upload, is_unwanted)
    try:
        with blaming("file"):
            heard = await service.uploads.run(work)
    finally:
        is_unwanted.set()
    service.heard["upload"].inc(heard.seconds)
    service.count_result("upload", question, heard.result, time.perf_counter() - arrival)
    return heard


def _hear(
    service: Service,
    settings: UploadSettings,
    question: Question,
    upload: UploadFile,
    is_unwanted: threading.Event,
) -> Transcript:
    recording = io.BytesIO(upload.file.read())
    recording.name = upload.filename or ""  # its suffix tells the encoding of headerless audio
    blocks = audio.blocks(
        recording,
        question.recognizer.sample_rate,
        sample_rate=settings.sample_rate,
        encoding=settings.encoding,
        channel=settings.channel,
        max_seconds=service.limits.upload_seconds,
    )

    def checkpoint() -> None:
        if is_unwanted.is_set():
            raise CancelledError

    def noted() -> Iterator[np.ndarray]:
        for block in blocks:
            checkpoint()
            if service.turn_log or "peaks" in settings.include:
                kept.append(block)
            yield block

    kept: list[np.ndarray] = []
    result, seconds, _ = question.recognizer.hear(noted(), checkpoint=checkpoint)
    fields = question.fields(result, settings.call_id)
    if "peaks" in settings.include:
        fields["peaks"] = _peaks(np.concatenate(kept), question.recognizer.sample_rate)
    if service.turn_log:
        with closing(service.turn_log.of_one_caller()) as log:
            log.add(question, result, np.concatenate(kept), settings.call_id)
    return Transcript(result, seconds, fields, has_logprobs="logprobs" in settings.include)


def _peaks(samples: np.ndarray, rate: int) -> list[float]:
    """For drawing what was heard."""
    starts = np.arange(0, len(samples), rate / PEAKS_PER_SECOND).astype(int)
    return np.maximum.reduceat(np.abs(samples), starts).astype(float).round(3).tolist()


def _respond(transcript: Transcript, settings: UploadSettings) -> Response:
    if settings.stream:
        return Response(transcript.events(), media_type="text/event-stream")
    match settings.response_format:
        case "json":
            return JSONResponse(transcript.brief())
        case "verbose_json":
            return JSONResponse(transcript.verbose(settings.timestamp_granularities))
        case "text":
            return Response(transcript.result.text + "\n", media_type="text/plain")
        case "srt":
            return Response(transcript.srt(), media_type="text/plain")
        case "vtt":
            return Response(transcript.vtt(), media_type="text/vtt")
