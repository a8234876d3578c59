"""A real, throw-away OpenSearch node on a free loopback port."""

import json
import logging
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from unbury.demo import conda
from unbury.errors import UnburyError

log = logging.getLogger(__name__)

VERSION = "3.5.0"
START_SECONDS = 300
_HOME = "libexec/opensearch"  # within an installation

# A background shell waits for our pipe to close, then kills the node and removes its data.
# The pipe closes however this process ends, even by SIGKILL.
_WATCHED_START = 'exec 3<&0; (read _ <&3; kill -9 $$; sleep 1; rm -rf "$2") & exec "$1" </dev/null'


def install_opensearch(version: str = VERSION) -> Path:
    # 2.x needs the Security Manager, which later JDKs lack.
    return conda.install(f"opensearch={version}", f"openjdk={21 if version < '3' else 25}")


class Node(ExitStack):
    """An OpenSearch process that can be started again. Leaving the block removes its data."""

    def __init__(self, version: str, settings: dict[str, object], java_options: str = "") -> None:
        super().__init__()
        self.installation, self.java_options = install_opensearch(version), java_options
        self._process: subprocess.Popen[bytes] | None = None
        parent = "/tmp" if os.geteuid() == 0 else None  # root's TMPDIR may be closed to nobody
        folder = self.enter_context(tempfile.TemporaryDirectory(prefix="unbury-node-", dir=parent))
        self.folder = Path(folder).resolve()
        self.callback(self.kill)
        _configure(self.installation / _HOME, self.folder, settings)

    def start(self) -> None:
        program = self.installation / _HOME / "bin/opensearch"
        with (self.folder / "output.log").open("w") as output:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED_START, "sh", program, self.folder],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env={
                    "PATH": os.environ.get("PATH", os.defpath),
                    "OPENSEARCH_JAVA_HOME": str(self.installation / "lib/jvm"),
                    "OPENSEARCH_JAVA_OPTS": self.java_options,
                    "OPENSEARCH_PATH_CONF": str(self.folder / "config"),
                    "OPENSEARCH_TMPDIR": str(self.folder / "tmp"),
                },
                start_new_session=True,
                **(_hand_to_nobody(self.folder) if os.geteuid() == 0 else {}),
            )

    def wait_for_url(self) -> str:
        """Waits until a single-node cluster is ready."""
        self.wait_until_logged("] started\n", "indices into cluster_state")
        return "http://" + (self.folder / "logs/http.ports").read_text().split()[0]

    def wait_until_logged(self, *messages: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while True:
            ended = self._process is None or self._process.poll() is not None
            output = (self.folder / "output.log").read_text(errors="replace")
            if all(message in output for message in messages) and not ended:
                return
            if ended or time.monotonic() > deadline:
                last = [line for line in output.splitlines() if not line.startswith("\t")][-8:]
                raise UnburyError("\n".join(["OpenSearch did not start. Its last words:", *last]))
            time.sleep(0.1)

    def kill(self) -> None:
        if self._process:
            with self._process, suppress(ProcessLookupError, PermissionError):  # ended already
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None


@contextmanager
def throwaway_node(
    version: str = VERSION, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[str]:
    """Gives the node's URL. Leaving the block ends the node and removes its data."""
    with Node(version, {"discovery.type": "single-node"}) as node:
        log.info("Starting OpenSearch %s", version)
        node.start()
        meanwhile()
        yield node.wait_for_url()


def _configure(home: Path, folder: Path, settings: Mapping[str, object]) -> None:
    if not (plugins := home / "plugins").exists():  # required, and conda drops empty folders
        plugins.mkdir(exist_ok=True)
        plugins.chmod(0o755)
    (folder / "tmp").mkdir()
    config = shutil.copytree(home / "config", folder / "config")
    options = (config / "jvm.options").read_text().splitlines()
    # Logs and heap dumps would land in the shared installation.
    kept = [line for line in options if "logs/" not in line and "HeapDump" not in line]
    (config / "jvm.options").write_text("\n".join(kept))
    usual = {
        "cluster.name": "unbury-throwaway",
        "network.host": "127.0.0.1",
        "http.port": 0,
        "transport.port": 0,
        "node.portsfile": True,
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (config / "opensearch.yml").write_text(json.dumps({**usual, **settings}, indent=1))


def _hand_to_nobody(folder: Path) -> dict[str, Any]:
    """OpenSearch refuses to run as root. Returns Popen's arguments for the other user."""
    nobody = pwd.getpwnam("nobody")
    for path in [*folder.rglob("*"), folder]:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
