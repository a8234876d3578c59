"""Runs the real server."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

UNBURY = str(Path(sys.executable).with_name("unbury"))


@contextmanager
def serving(url, *options, env=None):
    """One process, unless the options say otherwise, since the limits hold for each."""
    command = [UNBURY, "serve", "--url", url, "--port", "0", "--workers", "1", *options]
    env = {k: v for k, v in os.environ.items() if not k.startswith("OPENSEARCH_")} | (env or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        try:
            yield re.search(r"http://\S+\d", process.stdout.readline().decode())[0]
        finally:
            process.terminate()
    assert process.returncode == 0
