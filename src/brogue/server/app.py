"""The routes of HTTP. A request to open a WebSocket goes to `connection` instead."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from brogue.model import SAMPLE
from brogue.server.access import Access
from brogue.server.discovery import check_grammars, get_model, list_models
from brogue.server.refusal import INVALID, Refusal
from brogue.server.roster import Phase
from brogue.server.service import Service
from brogue.server.transcriptions import RESULT_HEADERS, transcribe

type Endpoint = Callable[[Service, Request], Awaitable[Response]]

PAGE = Path(__file__).with_name("page")
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(service: Service, access: Access) -> Starlette:
    def guarded(path: str, endpoint: Endpoint, method: str = "GET") -> Route:
        async def checked(request: Request) -> Response:
            access.check(request)
            return await endpoint(service, request)

        return Route(path, checked, methods=[method])

    files = {file.relative_to(PAGE).as_posix(): file for file in PAGE.rglob("*.*")}
    files |= {"": files["index.html"], "sample.wav": SAMPLE}
    routes = [
        guarded("/v1/audio/transcriptions", transcribe, "POST"),
        guarded("/v1/models", list_models),
        guarded("/v1/models/{name:path}", get_model),
        guarded("/v1/grammars", check_grammars, "POST"),
        guarded("/metrics", _metrics),
        Route("/health", partial(_health, service)),
        *(Route(f"/{name}", partial(_page_file, file)) for name, file in files.items()),
    ]
    other_sites = Middleware(
        CORSMiddleware,
        allow_origins=access.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=[*RESULT_HEADERS, "Retry-After"],
    )
    handlers: dict[Any, Any] = {Refusal: partial(_refuse, service), HTTPException: _no_such_route}
    return Starlette(routes=routes, middleware=[other_sites], exception_handlers=handlers)


async def _page_file(file: Path, request: Request) -> Response:
    return FileResponse(file, headers=PAGE_HEADERS | {"Cache-Control": "no-cache"})


async def _health(service: Service, request: Request) -> Response:
    if service.roster.phase == Phase.OPEN:
        return JSONResponse({"status": "ok"})
    return JSONResponse({"status": "stopping"}, 503)


async def _metrics(service: Service, request: Request) -> Response:
    return Response(generate_latest(service.metrics), media_type=CONTENT_TYPE_LATEST)


async def _refuse(service: Service, request: Request, refusal: Refusal) -> Response:
    service.count_refusal(refusal)
    return refusal.response()


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    message = f"{error.detail}: post recordings to /v1/audio/transcriptions"
    return Refusal(INVALID._replace(status=error.status_code), message).response()
