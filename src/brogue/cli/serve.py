"""`brogue serve`"""

from typing import Annotated

from typer import Option
from typer.models import OptionInfo

from brogue.audio.spool import IN_MEMORY_BYTES
from brogue.cli import options
from brogue.errors import needs_extra
from brogue.server.limits import MEGABYTE, Limits

# The audio reader would put anything larger in a temporary file.
MAX_UPLOAD_MEGABYTES = IN_MEMORY_BYTES // MEGABYTE - 1


def _limit(meaning: str, least: float = 1, most: float | None = None) -> OptionInfo:
    return Option(help=meaning, min=least, max=most, rich_help_panel="Limits")


def serve(
    host: Annotated[str, Option(help="`0.0.0.0` lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 2700,
    model: options.ModelName = "default",
    grammar: options.GrammarName = None,
    threshold: options.Threshold = 0.5,
    api_key: Annotated[
        str | None, Option(envvar="BROGUE_API_KEY", help="Serve only clients that send this.")
    ] = None,
    max_calls: Annotated[int, _limit("Live calls at once.")] = Limits.calls,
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
    """Serve Vosk's WebSocket protocol, OpenAI's transcription API and a page to try them."""
    with needs_extra("server", "the server"):
        from brogue.server.running import Server, listen_on
        from brogue.server.service import Service

    limits = Limits(
        calls=max_calls,
        call_seconds=max_call_seconds,
        idle_seconds=max_idle_seconds,
        uploads=max_uploads,
        upload_megabytes=max_upload_mb,
        upload_seconds=max_upload_seconds,
        grace_seconds=grace_seconds,
    )
    with listen_on(host, port) as listener:
        service = Service(options.recognizer(model, grammar, None, threshold), limits)
        Server(service, listener, api_key).run_until_stopped()
