"""What a client can learn before it sends audio: OpenAI's models, and how phrases are read."""

import re
from collections.abc import Sequence

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from brogue.language.grammar import load_grammar
from brogue.server.compiler import System
from brogue.server.refusal import NO_MODEL, Refusal
from brogue.server.service import Service
from brogue.server.settings import Settings
from brogue.server.upload import read_json, unless_abandoned

PLAIN_PHRASE = re.compile(r"""(?:[^\W\d_]|[\s'’",!?-]|\.(?!\w))*""")
MAX_READINGS = 20


async def list_models(service: Service, request: Request) -> Response:
    catalog = service.catalog
    names = dict.fromkeys(["default", *await catalog.builtins(), *sorted(catalog.files)])
    models = [_model(service, name) for name in names]
    return JSONResponse({"object": "list", "data": models, "keeps_turns": bool(service.turn_log)})


async def get_model(service: Service, request: Request) -> Response:
    name = request.path_params["name"]
    try:
        if name not in ("default", *await service.catalog.builtins()):
            with service.uploads.place():
                await request.receive()  # its empty body
                await unless_abandoned(request, service.catalog.question(Settings(grammar=name)))
    except Refusal as refusal:
        if refusal.field != "grammar":
            raise
        raise Refusal(NO_MODEL, str(refusal), "model") from refusal
    return JSONResponse(_model(service, name))


async def check_grammars(service: Service, request: Request) -> Response:
    async def check(settings: Settings) -> dict[str, object]:
        question = await service.catalog.question(settings)
        lists = (one.source for one in question.entries.values() if isinstance(one.source, tuple))
        odd = [text for phrases in lists for text in phrases if not PLAIN_PHRASE.fullmatch(text)]
        read_as = await service.catalog.compiler.run(_readings, odd[:MAX_READINGS]) if odd else {}
        return {"guessed": question.guessed, "read_as": read_as}

    with service.uploads.place():
        settings = Settings().updated(await read_json(request, service))
        return JSONResponse(await unless_abandoned(request, check(settings)))


def _model(service: Service, name: str) -> dict[str, object]:
    owner = "folder" if name in service.catalog.files else "brogue"
    model: dict[str, object] = {"id": name, "object": "model", "created": 0, "owned_by": owner}
    if name == "default":
        entries = service.catalog.default.entries.values()
        model["grammar"] = " or ".join(entry.title for entry in entries)
    return model


def _readings(phrases: Sequence[str], model: System) -> dict[str, str]:
    """One way to say each."""
    readings = {}
    for phrase in phrases:
        for sentence, interpretation in load_grammar([phrase], model.lexicon).sample(1):
            words = sentence.split()
            readings[phrase] = " ".join(words[place] for place in interpretation.answer)
    return readings
