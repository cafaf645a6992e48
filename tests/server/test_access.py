"""The API key, and keeping other sites' pages out."""

import openai
import pytest
from websockets.exceptions import InvalidStatus

from brogue.errors import BrogueError
from brogue.server.access import checked_origin
from tests.server.clients import VALUE, answer, dial, openai_client, request, transcribe

KEY = "open-sesame"
BEARER = {"Authorization": f"Bearer {KEY}"}


def test_http_needs_the_key_in_a_header(start_server):
    server = start_server(api_key=KEY)
    assert transcribe(server, key=KEY).value == VALUE
    with pytest.raises(openai.AuthenticationError):
        transcribe(server, key=KEY[:-1])
    for path in ("/metrics", "/v1/models"):
        assert request(server, path, headers=BEARER).status == 200
        assert request(server, path, headers={"Authorization": "Bearer é"}).status == 401
        assert request(server, f"{path}?api_key={KEY}").status == 401
    assert request(server, "/health").status == request(server, "/").status == 200


def test_a_call_needs_the_key_in_a_header_or_its_address(start_server):
    server = start_server(api_key=KEY)
    with dial(server, f"?api_key={KEY}") as one, dial(server, additional_headers=BEARER) as other:
        assert answer(one)["value"] == answer(other)["value"] == VALUE
    for path in ("", "?api_key=", "?api_key=wr%C3%B8ng"):
        with pytest.raises(InvalidStatus, match="401"), dial(server, path):
            pass


def test_other_sites_pages_are_refused(server):
    with pytest.raises(InvalidStatus, match="403"), dial(server, origin="https://site.invalid"):
        pass
    assert request(server, "/v1/models", headers={"Origin": "null"}).status == 403
    assert request(server, "/v1/models", headers={"Origin": f"http://{server}"}).status == 200


def test_without_a_key_a_loopback_server_answers_only_to_local_names(server, start_server):
    assert request(server, "/v1/models", headers={"Host": "localhost:2700"}).status == 200
    assert request(server, "/v1/models", headers={"Host": "site.invalid"}).status == 403
    keyed = start_server(api_key=KEY)
    assert request(keyed, "/v1/models", headers={"Host": "site.invalid", **BEARER}).status == 200


def test_listed_origins_are_let_in(start_server):
    site = checked_origin("HTTPS://App.example:443/")
    server = start_server(api_key=KEY, origins=[site])
    with dial(server, f"?api_key={KEY}", origin="https://app.example"):
        pass
    with openai_client(server, KEY) as client:
        response = client.models.with_raw_response.list(extra_headers={"Origin": site})
    assert response.headers["Access-Control-Allow-Origin"] == site
    other = {"Origin": "https://app.example.invalid", **BEARER}
    assert request(server, "/v1/models", headers=other).status == 403
    with pytest.raises(BrogueError, match="not an origin"):
        checked_origin("app.example")
