"""The `unbury` command. It imports little before `main`, so that an early Ctrl-C is quiet."""

import gc
import io
import os
import sys

from unbury.limits import GC_THRESHOLD


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # cron's locale may be ASCII
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")  # all that the core uses
    gc.set_threshold(GC_THRESHOLD)
    try:
        from unbury.cli.commands import app

        app()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the exit a last walk over them all
