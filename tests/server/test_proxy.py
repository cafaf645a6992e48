"""The manual's nginx configuration, in front of two servers."""

import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.server.clients import (
    VALUE,
    answer,
    dial,
    eventually,
    in_progress,
    manual_block,
    request,
    transcribe,
)

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
pytestmark = pytest.mark.skipif(NGINX is None, reason="needs nginx")


@contextmanager
def proxy_for(servers, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    addresses = iter(servers)
    block = manual_block("server.md", "upstream brogue")
    block, count = re.subn(r"server [\d.:]+;", lambda _: f"server {next(addresses)};", block)
    assert count == len(servers)
    block = block.replace("listen 8080", f"listen 127.0.0.1:{port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} "
        f"http {{ access_log off; {paths} {block} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            eventually((folder / "pid").exists)
            yield f"127.0.0.1:{port}"
        finally:
            nginx.terminate()


def test_work_goes_to_whichever_server_has_room(start_server, tmp_path):
    servers = [start_server(calls=1, uploads=0), start_server(calls=3)]
    with proxy_for(servers, tmp_path) as proxy, ExitStack() as lines:
        calls = [lines.enter_context(dial(proxy, origin=f"http://{proxy}")) for _ in range(4)]
        assert [in_progress(server, "call") for server in servers] == [1, 3]
        assert answer(calls[-1])["value"] == VALUE
        lines.close()
    with proxy_for(servers, tmp_path) as proxy:
        assert [transcribe(proxy).value for _ in range(2)] == [VALUE, VALUE]
        assert request(proxy, "/health").status == 200
