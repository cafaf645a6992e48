"""Posting events to the operator's application, for a protocol that cannot carry them back."""

import logging
from collections.abc import Mapping
from functools import cached_property

import httpx2

from brogue.errors import BrogueError
from brogue.server.refusal import WEBHOOK_FAILED, Refusal

TIMEOUT_SECONDS = 5.0

log = logging.getLogger(__name__)


class Webhook:
    """Only the operator names the address, so no client can make the server call another host."""

    def __init__(self, address: str, api_key: str | None) -> None:
        if not address.startswith(("http://", "https://")):
            raise BrogueError("the webhook's address must start with http:// or https://")
        self._address = address
        self._headers = {b"Authorization": f"Bearer {api_key}".encode()} if api_key else {}

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(timeout=TIMEOUT_SECONDS)

    async def post(self, event: Mapping[str, object]) -> str | None:
        """The application's reply, if it is JSON."""
        try:
            response = await self._client.post(self._address, json=event, headers=self._headers)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _failure(type(error).__name__) from error
        if not response.is_success:
            raise _failure(f"status {response.status_code}")
        return response.text if response.text.lstrip().startswith("{") else None


def _failure(cause: str) -> Refusal:
    log.warning("The webhook failed (%s), so its stream was closed", cause)
    return Refusal(WEBHOOK_FAILED, f"the webhook failed: {cause}")
