"""The `unbury` command. It imports little before `main`, so that an early Ctrl-C is quiet."""

import gc
import io
import os
import signal
import sys

from unbury.process import GC_THRESHOLD


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # cron's locale may be ASCII
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")  # the core needs no more
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # cron would mail the hub's notices
    gc.set_threshold(GC_THRESHOLD)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so locks are freed
    try:
        from unbury.cli.commands import app

        app()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # the collector would otherwise visit every object at exit
