"""Reading a request's body, within the limits and without touching the disk."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from brogue.server.limits import MAX_FORM_FIELDS, MAX_MESSAGE_BYTES, MEGABYTE, Limits
from brogue.server.refusal import HUNG_UP, INVALID, TIMED_OUT, TOO_LARGE, Refusal
from brogue.server.service import Service

FORM_BYTES = 1 << 16  # allowed for the form around the file


@asynccontextmanager
async def read_upload(
    request: Request, service: Service
) -> AsyncIterator[tuple[FormData, UploadFile]]:
    form = await _read_form(request, service)
    try:
        if not isinstance(upload := form.get("file"), UploadFile):
            raise Refusal(INVALID, "send the recording as a file in the field `file`", "file")
        yield form, upload
    finally:
        await form.close()


async def read_json(request: Request, service: Service) -> dict[str, Any]:
    async with _in_time(service.limits):
        body = b"".join(
            [chunk async for chunk in _body(request, service, MAX_MESSAGE_BYTES // MEGABYTE)]
        )
    try:
        return TypeAdapter(dict[str, Any]).validate_json(body)
    except ValidationError as error:
        raise Refusal(INVALID, "send the settings as a JSON object") from error


async def unless_abandoned[Outcome](
    request: Request, work: Coroutine[Any, Any, Outcome]
) -> Outcome:
    """Once a request has been read, the next thing to come can only be its client's leaving."""
    task, hang_up = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, hang_up], return_when=asyncio.FIRST_COMPLETED)
    finally:
        hang_up.cancel()
        is_abandoned = task.cancel()
    if is_abandoned:
        raise Refusal(HUNG_UP, "the client hung up")
    return task.result()


async def _read_form(request: Request, service: Service) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Refusal(INVALID, "send the recording as multipart/form-data")
    body = _body(request, service, service.limits.upload_megabytes)
    parser = MultiPartParser(request.headers, body, max_files=1, max_fields=MAX_FORM_FIELDS)
    parser.spool_max_size = 0  # never roll over into a temporary file
    try:
        async with _in_time(service.limits):
            return await parser.parse()
    except MultiPartException as error:
        raise Refusal(INVALID, f"the form cannot be read: {error.message}") from error


@asynccontextmanager
async def _in_time(limits: Limits) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(limits.idle_seconds):
            yield
    except TimeoutError:
        raise Refusal(TIMED_OUT, f"an upload must arrive in {limits.idle_seconds:g} s") from None
    except ClientDisconnect:
        raise Refusal(HUNG_UP, "the client hung up") from None


async def _body(request: Request, service: Service, megabytes: int) -> AsyncGenerator[bytes]:
    """Starlette's own limit answers in plain text, which OpenAI's clients cannot explain."""
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise Refusal(INVALID, "a compressed request is not taken: send FLAC or Opus to save space")
    _check_size(int(request.headers.get("content-length", 0)), megabytes)
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        _check_size(size, megabytes)
        async with service.intake:
            await asyncio.sleep(0)
        yield chunk


def _check_size(size: int, megabytes: int) -> None:
    if size > megabytes * MEGABYTE + FORM_BYTES:
        raise Refusal(TOO_LARGE, f"an upload may hold {megabytes} MB: compress or split it", "file")
