"""nginx in front of a server, with TLS: set up rightly under /brogue/, and in two wrong ways."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.server.clients import eventually

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
CAN_PROXY = bool(NGINX and shutil.which("openssl"))
CERTIFICATE = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1
    -subj /CN=localhost -keyout key.pem -out certificate.pem"""
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {
        listen 127.0.0.1:PORT ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        proxy_http_version 1.1;
        location /brogue/ {
            proxy_pass http://SERVER/;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
        }
        location /no-upgrade/ { proxy_pass http://SERVER/; proxy_set_header Host $http_host; }
        location /no-host/ { proxy_pass http://SERVER/; }
    }
}
"""


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def tls_proxy(server, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(CONFIG.replace("PORT", str(port)).replace("SERVER", server))
    with subprocess.Popen([NGINX, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as nginx:
        try:
            eventually(lambda: _is_listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            nginx.terminate()
