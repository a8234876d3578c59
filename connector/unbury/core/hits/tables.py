"""Finds the hits in what spreadsheets export."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Literal

from unbury.errors import InputError
from unbury.limits import MAX_FILE_BYTES, MAX_HITS

_DELIMITERS = ",;\t|"
_PROBED_ROWS = 50
_TITLE_ROWS = 5  # at most


def hits_of_table(text: str, name: str, suffix: str) -> Iterator[dict[str, str]]:
    """A hit for each row. Any text is a table of one column, so that takes a suffix to say so."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    declared = text[4] if text.lower().startswith("sep=") and text[5:6] == "\n" else ""  # Excel's
    delimiters = _DELIMITERS
    if suffix == ".tsv":  # its cells may all hold a comma, but its header hardly does
        delimiters = "\t" + "".join(filter(text.partition("\n")[0].__contains__, delimiters))
    delimiter = declared or max(delimiters, key=lambda each: _shape(text, each))
    if not suffix and _shape(text, delimiter)[1] < 2:
        return
    quoting = _quoting_of_tabs(text) if delimiter == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, strict=True)
    rows = ((reader.line_num, row) for row in islice(reader, bool(declared), None))
    try:
        first = [*islice(rows, _PROBED_ROWS)]
        start = _header_row([row for _, row in first])
        header = first[start][1] if first else []
        columns = _column_names(header)
        for line, row in chain(first[start + 1 :], rows):
            if any(map(str.strip, row[len(columns) :])):
                cause = f"{len(row)} cells under {len(columns)} column names"
                raise InputError(f"{name}, line {line}: this is not CSV ({cause}).")
            hit = {key: cell for key, cell in zip(columns, row, strict=False) if cell.strip()}
            if hit and row != header:
                yield hit
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: this is not CSV ({error}).") from error


def _header_row(rows: list[list[str]]) -> int:
    """A title above it ends further left, and has one cell or a blank row below it."""
    cells = [[at for at, cell in enumerate(row) if cell.strip()] for row in rows]
    filled = [number for number, each in enumerate(cells) if each]
    if len(filled) < 2:
        return max(filled, default=0)
    first, second = filled[:2]
    last_column = sorted(cells[number][-1] for number in filled)[len(filled) // 2]
    if len(rows[first]) == len(rows[second]):  # the last column may be mostly empty
        last_column = max(last_column, cells[second][-1])
    full = next((n for n in filled[: _TITLE_ROWS + 1] if cells[n][-1] >= last_column), first)
    block = max((n + 1 for n in range(full) if not cells[n]), default=0)
    header = next((n for n in range(block, full) if len(cells[n]) > 1), full)
    return first if rows[header][0].strip().isdecimal() else header  # a number names no column


def _quoting_of_tabs(text: str) -> Literal[0, 3]:
    """Many programs quote nothing between tabs, so there a cell may start with a quotation."""
    lines = [*islice(filter(str.strip, io.StringIO(text)), MAX_HITS)]
    tabs = {line.count("\t") for line in lines}
    if len(tabs) > 1:
        return csv.QUOTE_MINIMAL
    with suppress(csv.Error):
        rows = sum(1 for _ in csv.reader(lines, delimiter="\t", strict=True))
        if rows == len(lines) or tabs == {0}:
            return csv.QUOTE_MINIMAL
    return csv.QUOTE_NONE


def _shape(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows have the usual number of cells, and that number."""
    widths = Counter[int]()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(text[: 1 << 20]), delimiter=delimiter, strict=True)
        for row in islice(filter(None, rows), _PROBED_ROWS):
            widths[len(row)] += 1
    width, rows_alike = max(widths.items(), key=lambda each: each[::-1], default=(1, 0))
    return (rows_alike, width) if width > 1 and 2 * rows_alike > widths.total() else (0, 1)


def _column_names(header: list[str]) -> list[str]:
    """Dashboards puts `_source.` before a field's name, and people write `ID`."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = cell.strip().removeprefix("_source.").replace("\\.", ".")
        name = name.lower() if name.lower() in ("id", "_id") else name
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
    return names
