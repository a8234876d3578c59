"""Runs the real command."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

UNBURY = str(Path(sys.executable).with_name("unbury"))


def _environment(extra):
    return {k: v for k, v in os.environ.items() if not k.startswith("OPENSEARCH_")} | (extra or {})


def unbury(*arguments, code=0):
    done = subprocess.run(
        [UNBURY, *map(str, arguments)], capture_output=True, text=True, env=_environment({})
    )
    assert done.returncode == code, done.stderr
    return done


@contextmanager
def serving(url, *options, env=None):
    """One process, unless the options say otherwise, since the limits hold for each."""
    command = [UNBURY, "serve", "--url", url, "--port", "0", "--workers", "1", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=_environment(env)) as process:
        try:
            yield re.search(r"http://\S+\d", process.stdout.readline().decode())[0]
        finally:
            process.terminate()
    assert process.returncode == 0
