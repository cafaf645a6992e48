"""`brogue serve`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option
from typer.models import OptionInfo

from brogue.audio.spool import IN_MEMORY_BYTES
from brogue.cli import options
from brogue.errors import BrogueError, needs_extra
from brogue.server.limits import CALLS_PER_CORE, MEGABYTE, Limits
from brogue.util.parallel import cores

# The audio reader would put anything larger in a temporary file.
MAX_UPLOAD_MEGABYTES = IN_MEMORY_BYTES // MEGABYTE - 1


def _limit(meaning: str, least: float = 1, most: float | None = None) -> OptionInfo:
    return Option(help=meaning, min=least, max=most, rich_help_panel="Limits")


def serve(
    host: Annotated[str, Option(help="`0.0.0.0` lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 2700,
    model: options.ModelName = "default",
    grammar: Annotated[
        list[str] | None,
        Option(
            help="For clients that name none: a builtin or a grammar file. Repeat it for several.",
            show_default="digits",
        ),
    ] = None,
    grammars: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Grammar files that clients name by their stems. They are reloaded on change.",
        ),
    ] = None,
    threshold: options.Threshold = 0.5,
    api_key: Annotated[
        str | None, Option(envvar="BROGUE_API_KEY", help="Serve only clients that send this.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="ORIGIN", help="Another site whose pages may use the server. Repeatable."),
    ] = None,
    twilio_webhook: Annotated[
        str | None, Option(metavar="URL", help="Where to post the results of Twilio's streams.")
    ] = None,
    keep_turns: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Keep callers' audio and results here, for `evaluate` and `adapt`. "
            "Card numbers, keys and sensitive grammars are left out.",
        ),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Processes, on Linux.", show_default="one for each core")
    ] = None,
    max_calls: Annotated[
        int, _limit(f"Live calls at once: {CALLS_PER_CORE} for each core.")
    ] = Limits.calls,
    max_call_seconds: Annotated[float, _limit("The length of a call.")] = Limits.call_seconds,
    max_idle_seconds: Annotated[
        float, _limit("The wait for a call's next message, or for a whole upload.")
    ] = Limits.idle_seconds,
    max_uploads: Annotated[int, _limit("Uploads at once.")] = Limits.uploads,
    max_upload_mb: Annotated[
        int, _limit("The size of an upload.", most=MAX_UPLOAD_MEGABYTES)
    ] = Limits.upload_megabytes,
    max_upload_seconds: Annotated[
        float, _limit("The length of an upload.")
    ] = Limits.upload_seconds,
    grace_seconds: Annotated[
        float, _limit("The wait for calls to end at shutdown.", least=0)
    ] = Limits.grace_seconds,
) -> None:
    """Serve live calls (Vosk, Asterisk, jambonz, Twilio), OpenAI's API and a page to try them."""
    with needs_extra("server", "the server"):
        from brogue.server.access import Access, checked_origin
        from brogue.server.folder import file_named
        from brogue.server.metrics import shared_counters
        from brogue.server.running import Server, listen_on
        from brogue.server.service import Service
        from brogue.server.webhook import Webhook

    limits = Limits(
        calls=max_calls,
        call_seconds=max_call_seconds,
        idle_seconds=max_idle_seconds,
        uploads=max_uploads,
        upload_megabytes=max_upload_mb,
        upload_seconds=max_upload_seconds,
        grace_seconds=grace_seconds,
    )
    can_fork = sys.platform == "linux"
    if (workers := workers or (cores() if can_fork else 1)) > 1 and not can_fork:
        raise BrogueError("--workers needs Linux: run several servers behind a proxy instead")
    access = Access(api_key, [*map(checked_origin, allow_origin or ())])
    webhook = Webhook(twilio_webhook, api_key) if twilio_webhook else None
    given = [file_named(name, grammars) or name for name in grammar or ["digits"]]
    sources = [*options.named_grammars(given).values()]
    with listen_on(host, port) as listener, shared_counters() if can_fork else nullcontext():
        recognizer = options.recognizer(model, sources, None, threshold)
        named = dict(zip(recognizer.grammars, sources, strict=True))
        service = Service(recognizer, named, limits, workers, grammars, keep_turns, webhook)
        server = Server(service, listener, access)
        if can_fork:
            from brogue.server.supervisor import Supervisor, share_port

            Supervisor(server, share_port(listener, workers)).run_until_stopped()
        else:
            server.announce()
            server.run_until_stopped()
