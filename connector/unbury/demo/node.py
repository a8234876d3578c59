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
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from unbury.demo import conda
from unbury.errors import UnburyError

log = logging.getLogger(__name__)

VERSION = "3.5.0"
START_SECONDS = 300

# Beside the node waits a reader of our pipe. The pipe closes however this process ends, SIGTERM
# and SIGKILL included, so no node and no data outlive it.
_TETHER = 'exec 3<&0; (read _ <&3; kill -9 $$; sleep 1; rm -rf "$2") & exec "$1" </dev/null'


def install_opensearch(version: str = VERSION) -> Path:
    # 2.x needs the Security Manager, which later JDKs lack.
    return conda.install(f"opensearch={version}", f"openjdk={21 if version < '3' else 25}")


@contextmanager
def throwaway_node(version: str = VERSION) -> Iterator[str]:
    """Gives the node's URL. Leaving the block ends the node and removes its data."""
    prefix = install_opensearch(version)
    log.info("Starting OpenSearch %s", version)
    home = prefix / "libexec/opensearch"
    as_root = os.geteuid() == 0
    parent = "/tmp" if as_root else None  # root's TMPDIR may be closed to nobody
    with tempfile.TemporaryDirectory(prefix="unbury-node-", dir=parent) as name:
        folder = Path(name).resolve()
        _configure(home, folder)
        with (folder / "output.log").open("w") as output:
            node = subprocess.Popen(
                ["/bin/sh", "-c", _TETHER, "sh", home / "bin/opensearch", folder],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=folder,
                env={
                    "PATH": os.environ.get("PATH", os.defpath),
                    "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
                    "OPENSEARCH_PATH_CONF": str(folder / "config"),
                    "OPENSEARCH_TMPDIR": str(folder / "tmp"),
                },
                start_new_session=True,
                **(_hand_to_nobody(folder) if as_root else {}),
            )
        with node:
            try:
                yield _wait_for_url(node, folder)
            finally:
                with suppress(ProcessLookupError, PermissionError):  # it has ended already
                    os.killpg(node.pid, signal.SIGKILL)  # its data is discarded anyway


def _configure(home: Path, folder: Path) -> None:
    if not (plugins := home / "plugins").exists():  # required, and conda drops empty folders
        plugins.mkdir(exist_ok=True)
        plugins.chmod(0o755)
    (folder / "tmp").mkdir()
    config = shutil.copytree(home / "config", folder / "config")
    options = (config / "jvm.options").read_text().splitlines()
    # Logs and heap dumps would land in the shared installation.
    kept = [line for line in options if "logs/" not in line and "HeapDump" not in line]
    (config / "jvm.options").write_text("\n".join(kept))
    settings = {
        "cluster.name": "unbury-throwaway",
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": 0,
        "transport.port": 0,
        "node.portsfile": True,
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (config / "opensearch.yml").write_text(json.dumps(settings, indent=1))


def _hand_to_nobody(folder: Path) -> dict[str, Any]:
    """OpenSearch refuses to run as root. Returns Popen's arguments for the other user."""
    nobody = pwd.getpwnam("nobody")
    for path in [*folder.rglob("*"), folder]:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _wait_for_url(node: subprocess.Popen[bytes], folder: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while True:
        ended = node.poll() is not None
        said = (folder / "output.log").read_text(errors="replace")
        if "] started\n" in said and "indices into cluster_state" in said and not ended:
            return "http://" + (folder / "logs/http.ports").read_text().split()[0]
        if ended or time.monotonic() > deadline:
            lines = [line for line in said.splitlines() if not line.startswith("\t")]
            raise UnburyError("\n".join(["OpenSearch did not start. Its last words:", *lines[-8:]]))
        time.sleep(0.1)
