"""OpenAI's `POST /v1/audio/transcriptions`, and the list of models that goes with it."""

import time
from typing import Literal

from pydantic import BaseModel
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from brogue import audio
from brogue.language.builtins import is_builtin
from brogue.server.engines import Choice
from brogue.server.refusal import blaming, validated
from brogue.server.service import Service
from brogue.server.transcript import Transcript
from brogue.server.upload import read_upload


class Options(BaseModel):
    """The fields that matter here. OpenAI's others, such as `prompt`, are ignored."""

    model: str = ""
    response_format: Literal["json", "text", "verbose_json", "srt", "vtt"] = "json"
    timestamp_granularities: tuple[Literal["word", "segment"], ...] = ("segment",)
    stream: bool = False
    grammar: str | None = None
    phrase_list: tuple[str, ...] = ()

    @property
    def choice(self) -> Choice | None:
        """Many programs let their user set only the model, so that may name the grammar too."""
        model = self.model if is_builtin(self.model) else None
        return self.phrase_list or self.grammar or model


async def transcribe(service: Service, request: Request) -> Response:
    pool = service.uploads
    with pool.place():
        form, recording = await read_upload(request, service.limits)
        arrival = time.perf_counter()
        options = validated(Options, _fields(form))
        with blaming("grammar"):
            engine = await service.engines.get(options.choice)
        with blaming("file"):
            rate, longest = engine.front_end.sample_rate, service.limits.upload_seconds
            blocks = audio.blocks(recording, rate, max_seconds=longest)
            result, seconds, _ = await pool.run(engine.hear, blocks)
    pool.audio_seconds.inc(seconds)
    pool.count(result, time.perf_counter() - arrival)
    response = _respond(Transcript(result, seconds), options)
    response.headers["Brogue-Status"] = result.status
    response.headers["Brogue-Confidence"] = f"{result.confidence:.4f}"
    return response


async def list_models(service: Service, request: Request) -> Response:
    names = ("default", *await service.engines.builtins())
    models = [{"id": name, "object": "model", "created": 0, "owned_by": "brogue"} for name in names]
    return JSONResponse({"object": "list", "data": models})


def _fields(form: FormData) -> dict[str, object]:
    """A form holds a list as repeats of a field whose name ends in `[]`."""
    lists = {name.removesuffix("[]"): form.getlist(name) for name in form if name.endswith("[]")}
    return {**form, **lists}


def _respond(transcript: Transcript, options: Options) -> Response:
    if options.stream:
        return Response(transcript.events(), media_type="text/event-stream")
    match options.response_format:
        case "json":
            return JSONResponse(transcript.brief())
        case "verbose_json":
            return JSONResponse(transcript.verbose(options.timestamp_granularities))
        case "text":
            return Response(transcript.result.text + "\n", media_type="text/plain")
        case "srt":
            return Response(transcript.srt(), media_type="text/plain")
        case "vtt":
            return Response(transcript.vtt(), media_type="text/vtt")
