"""The routes."""

from collections.abc import Awaitable, Callable
from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from brogue.recognition.turns import SAMPLE
from brogue.server.access import Access
from brogue.server.refusal import INVALID, Refusal
from brogue.server.service import Service
from brogue.server.transcriptions import list_models, transcribe
from brogue.server.websocket import take_call

Endpoint = Callable[[Any], Awaitable[Any]]

PAGE = files("brogue.server") / "page"
SCRIPTS = ("page", "client", "waveform", "microphone", "tap")
PAGE_FILES = {
    "/": (PAGE / "index.html", "text/html"),
    "/page.css": (PAGE / "page.css", "text/css"),
    **{f"/{name}.js": (PAGE / f"{name}.js", "text/javascript") for name in SCRIPTS},
    "/sample.wav": (SAMPLE, "audio/wav"),
}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(service: Service, access: Access) -> Starlette:
    guarded = partial(_guarded, access)
    routes = [
        *(Route(path, partial(_page_file, *file)) for path, file in PAGE_FILES.items()),
        Route("/health", partial(_health, service)),
        Route("/metrics", guarded(partial(_metrics, service))),
        Route("/v1/models", guarded(partial(list_models, service))),
        Route("/v1/audio/transcriptions", guarded(partial(transcribe, service)), methods=["POST"]),
        WebSocketRoute("/{anywhere:path}", guarded(partial(take_call, service))),
    ]
    handlers: dict[Any, Any] = {Refusal: partial(_refuse, service), HTTPException: _no_such_route}
    return Starlette(routes=routes, exception_handlers=handlers)


def _guarded(access: Access, endpoint: Endpoint) -> Endpoint:
    async def checked(connection: HTTPConnection) -> Any:
        access.check(connection)
        return await endpoint(connection)

    return checked


async def _page_file(file: Traversable, media_type: str, request: Request) -> Response:
    return Response(file.read_bytes(), headers=PAGE_HEADERS, media_type=media_type)


async def _health(service: Service, request: Request) -> Response:
    if service.is_open:
        return JSONResponse({"status": "ok"})
    return JSONResponse({"status": "stopping"}, 503)


async def _metrics(service: Service, request: Request) -> Response:
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def _refuse(service: Service, connection: HTTPConnection, refusal: Refusal) -> Response:
    service.count(refusal)
    return refusal.response()


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    message = f"{error.detail}: post recordings to /v1/audio/transcriptions"
    return Refusal(INVALID._replace(status=error.status_code), message).response()
