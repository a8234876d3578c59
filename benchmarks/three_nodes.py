"""A real cluster of three small nodes on loopback, any of which can be killed and started again."""

import random
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

from opensearchpy import OpenSearch

from unbury.demo.node import START_SECONDS, VERSION, Node

NAMES = ("a", "b", "c")
_JAVA_OPTIONS = "-Xms384m -Xmx384m -XX:TieredStopAtLevel=1"  # small, and quick to start


@dataclass(frozen=True)
class Cluster:
    nodes: dict[str, Node]
    urls: list[str]
    client: OpenSearch

    def start(self, *names: str) -> None:
        """Returns when every copy of every shard is in place."""
        for name in names:
            self.nodes[name].start()
        for name in names:
            self.nodes[name].wait_until_logged("] started\n")
        self.wait_until_whole()

    def wait_until_whole(self) -> None:
        self.client.cluster.health(
            wait_for_nodes=str(len(NAMES)),
            wait_for_status="green",
            wait_for_no_relocating_shards=True,
            params={"timeout": f"{START_SECONDS}s", "request_timeout": START_SECONDS},
        )

    def manager(self) -> str:
        return self.client.cat.cluster_manager(format="json")[0]["node"]

    def primaries(self, name: str) -> set[str]:
        """The indices of which this node holds a primary shard."""
        shards = self.client.cat.shards(format="json")
        return {s["index"] for s in shards if s["node"] == name and s["prirep"] == "p"}


@contextmanager
def three_nodes(version: str = VERSION) -> Iterator[Cluster]:
    ports = list(islice(_free_ports(), 2 * len(NAMES)))
    http_ports, transport_ports = ports[::2], ports[1::2]
    shared = {
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in transport_ports],
        "cluster.initial_cluster_manager_nodes": NAMES,
    }
    with ExitStack() as stack:
        nodes = {}
        for name, http, transport in zip(NAMES, http_ports, transport_ports, strict=True):
            own = {"node.name": name, "http.port": http, "transport.port": transport}
            nodes[name] = stack.enter_context(Node(version, shared | own, _JAVA_OPTIONS))
        urls = [f"http://127.0.0.1:{port}" for port in http_ports]
        cluster = Cluster(nodes, urls, OpenSearch(urls, timeout=60))
        cluster.start(*NAMES)
        yield cluster


def _free_ports() -> Iterator[int]:
    """Below those that the system hands out, so that none is taken while its node is down."""
    for port in random.sample(range(20_000, 32_000), 1000):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port
