"""Reading a form with a recording in it, within the limits and without touching the disk."""

import asyncio
import io
from collections.abc import AsyncGenerator

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from brogue.server.limits import MAX_FORM_FIELDS, MEGABYTE, Limits
from brogue.server.refusal import INVALID, TIMED_OUT, TOO_LARGE, Refusal

FORM_BYTES = 1 << 16  # allowed for the form around the file


async def read_upload(request: Request, limits: Limits) -> tuple[FormData, io.BytesIO]:
    form = await _read_form(request, limits)
    try:
        if not isinstance(upload := form.get("file"), UploadFile):
            raise Refusal(INVALID, "send the recording as a file in the field `file`", "file")
        recording = io.BytesIO(await upload.read())
    finally:
        await form.close()
    recording.name = upload.filename or ""  # its suffix tells the encoding of headerless audio
    return form, recording


async def _read_form(request: Request, limits: Limits) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Refusal(INVALID, "send the recording as multipart/form-data")
    body = _body(request, limits)
    parser = MultiPartParser(request.headers, body, max_files=1, max_fields=MAX_FORM_FIELDS)
    parser.spool_max_size = 0  # never roll over into a temporary file
    try:
        async with asyncio.timeout(limits.idle_seconds):
            return await parser.parse()
    except MultiPartException as error:
        raise Refusal(INVALID, f"the form cannot be read: {error.message}") from error
    except TimeoutError, ClientDisconnect:
        raise Refusal(TIMED_OUT, f"an upload must arrive in {limits.idle_seconds:g} s") from None


async def _body(request: Request, limits: Limits) -> AsyncGenerator[bytes]:
    _check_size(int(request.headers.get("content-length", 0)), limits)
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        _check_size(size, limits)
        yield chunk


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.upload_megabytes * MEGABYTE + FORM_BYTES:
        message = f"an upload may hold {limits.upload_megabytes} MB: compress or split it"
        raise Refusal(TOO_LARGE, message, "file")
