"""Prints results, progress and errors. No document's text can act on the terminal."""

import json
import logging
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from rich.cells import cell_len, set_cell_size

from unbury.errors import InputError, UnburyError

# Control characters, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(*lines: object) -> None:
    _PROGRESS.clear()
    for line in lines or ("",):
        print(printable(line))


def warn(line: object) -> None:
    _PROGRESS.clear()
    print(printable(line), file=sys.stderr)


def say_json(value: object) -> None:
    _PROGRESS.clear()
    print(json.dumps(msgspec.to_builtins(value, enc_hook=vars)))


def as_cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else printable(value)


def say_table(header: Sequence[str], rows: Sequence[Sequence[object] | str]) -> None:
    """Columns of numbers align right. A row that is a string spans all columns."""
    grid = [row for row in (header, *rows) if not isinstance(row, str)]
    widths = [max(cell_len(as_cell(cell)) for cell in column) for column in zip(*grid, strict=True)]
    numeric = [any(isinstance(c, int) for c in column) for column in zip(*grid, strict=True)]
    for row in (header, *rows):
        if isinstance(row, str):
            say(fit_line(printable(row)))
            continue
        cells = []
        for cell, width, right in zip(map(as_cell, row), widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if right else cell + padding)
        say("  ".join(cells).rstrip())


def line_width() -> int:
    return shutil.get_terminal_size((160, 24)).columns - 1


def fit_line(line: str) -> str:
    width = line_width()
    return line if cell_len(line) <= width else set_cell_size(line, width - 3) + "..."


@contextmanager
def exit_on_known_errors(verbose: bool = False) -> Iterator[None]:
    """Wraps a command: shows its progress, and turns a known error into one line and an exit."""
    logger = logging.getLogger("unbury")
    _PROGRESS.verbose = verbose
    logger.addHandler(_PROGRESS)
    logger.setLevel(logging.INFO)
    try:
        yield
    except UnburyError as error:
        warn(f"unbury: {error}")
        raise SystemExit(2 if isinstance(error, InputError) else 1) from None
    finally:
        _PROGRESS.clear()
        logger.removeHandler(_PROGRESS)


class _Progress(logging.Handler):
    """Prints warnings. Steps overwrite one line of a terminal, or get a line each if verbose."""

    verbose = False
    _shown = False

    def emit(self, record: logging.LogRecord) -> None:
        if self.verbose or record.levelno > logging.INFO:
            for line in self.format(record).split("\n"):
                warn(line)
        elif sys.stderr.isatty():
            line = fit_line(printable(record.getMessage()))
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
            self._shown = True

    def clear(self) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._shown = False


_PROGRESS = _Progress()
# The client logs each failed request with a traceback, and we report the failure ourselves.
logging.getLogger("opensearch").propagate = False
