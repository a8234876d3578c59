"""A real nginx on loopback, for what a bare test node lacks: TLS and logins."""

import shutil
import socket
import subprocess
import time
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import trustme

from unbury.demo import conda

CONFIG = """
user %s %s; daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
  log_format seen '$request_method|$request_uri|$http_authorization|$ssl_client_verify';
  access_log access.log seen;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {
    listen 127.0.0.1:%d ssl;
    ssl_certificate server.pem; ssl_certificate_key server.pem;
    ssl_client_certificate ca.pem; ssl_verify_client optional;
    client_max_body_size 0;
    %s
  }
}
"""


def basic(user, password):
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


@dataclass
class Proxy:
    url: str
    folder: Path  # holds ca.pem, client.pem and client.key

    def seen(self):
        """(method, path, Authorization, client certificate's verdict) since the last call."""
        log = self.folder / "access.log"
        for _ in range(100):  # nginx logs a request just after answering it
            before = log.read_text()
            time.sleep(0.03)
            if before == log.read_text():
                break
        log.write_text("")
        return [tuple(line.split("|")) for line in before.splitlines()]


@contextmanager
def nginx(locations, users=None):
    """Runs `locations` under TLS; `auth_basic_user_file users` checks the given users."""
    with TemporaryDirectory() as name, socket.socket() as probe:
        folder = Path(name)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        server, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client.test")
        server.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        client.cert_chain_pems[0].write_to_path(folder / "client.pem")
        client.private_key_pem.write_to_path(folder / "client.key")
        lines = [f"{user}:{{PLAIN}}{password}\n" for user, password in (users or {}).items()]
        (folder / "users").write_text("".join(lines), encoding="utf-8")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        owner = folder.owner(), folder.group()
        (folder / "nginx.conf").write_text(CONFIG % (*owner, port, locations))
        command = [_binary(), "-p", name, "-c", "nginx.conf", "-e", "error.log"]
        with subprocess.Popen(command) as process:
            try:
                while not (folder / "nginx.pid").exists():
                    assert process.poll() is None, (folder / "error.log").read_text()
                    time.sleep(0.02)
                yield Proxy(f"https://127.0.0.1:{port}", folder)
            finally:
                process.terminate()


def _binary():
    return shutil.which("nginx") or conda.install("nginx") / "sbin/nginx"
