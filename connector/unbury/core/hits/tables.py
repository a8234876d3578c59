"""Reads hits from CSV and TSV. A row is never dropped on a guess: an unclear file is refused."""

import csv
import io
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from typing import Any

from unbury.errors import InputError
from unbury.limits import MAX_FILE_BYTES, MAX_HITS

Row = tuple[int, list[str]]  # its line and its cells

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\uffff"  # not a character, so it splits no text
_PROBED_ROWS = 50
_WORDS_IN_A_NAME = 3  # a longer name of the only column may be a text
_HEADER_FIRST = "The first line must name every column: add the names, or delete the title."

log = logging.getLogger(__name__)


def _own_parser() -> Any:
    """Loads a second instance of csv's parser, whose limit on a cell's length is ours alone."""
    spec = find_spec("_csv")
    assert spec and spec.loader
    spec.loader.exec_module(parser := module_from_spec(spec))
    parser.field_size_limit(MAX_FILE_BYTES)
    return parser


_csv = _own_parser()


def hits_of_table(text: str, name: str, suffix: str) -> Iterator[dict[str, str]]:
    """Yields a hit for each row. Only a .csv or .tsv file may have just one column."""
    if text.lower().startswith("sep=") and text[5:6] == "\n":  # Excel's hint
        delimiter, text = text[4], text[5:]
    else:
        delimiter = _delimiter(text, name, suffix)
    if suffix not in (".csv", ".tsv") and _shape(text, delimiter)[1] < 2:
        return
    rows = _rows(text, name, delimiter)
    if not (first := [*islice(rows, 2)]):
        return
    header, *data = first
    _check_header(header, first[-1][1], name)
    columns = _column_names(header[1])
    for line, row in chain(data, rows):
        if _filled_width(row) > len(columns):
            raise InputError(
                f"{name}, line {line}: it has {len(row)} cells, and the header {len(columns)}. "
                f"Put a text that contains {delimiter!r} in double quotes. {_HEADER_FIRST}"
            )
        if len(columns) == 1 or row != header[1]:  # joined exports repeat their header
            yield {key: cell for key, cell in zip(columns, row, strict=False) if cell.strip()}


def _delimiter(text: str, name: str, suffix: str) -> str:
    """Chooses the delimiter that splits the first line, and most rows into equally many cells."""
    shapes = {each: _shape(text, each) for each in _DELIMITERS}
    in_header = [each for each in _DELIMITERS if any(len(r) > 1 for r in _probe(text, each)[:1])]
    if suffix == ".tsv" and not in_header:
        return "\t"
    best = max(in_header + list(_DELIMITERS), key=shapes.__getitem__)
    if best not in in_header and shapes[best][1] > 1:
        split = next(row for row in _probe(text, best) if len(row) == shapes[best][1])
        if not split[1].startswith(" "):  # punctuation in prose is followed by a space
            raise InputError(
                f"{name}, line 1: it has no {best!r}, which splits the rows below. {_HEADER_FIRST} "
                "If there is only one column, put each text in double quotes."
            )
    return max(in_header, key=shapes.__getitem__, default=_NO_DELIMITER)


def _probe(text: str, delimiter: str) -> list[list[str]]:
    """Splits the first rows that are not blank."""
    rows = _csv.reader(io.StringIO(text[: 1 << 20]), delimiter=delimiter)
    return [*islice((row for row in rows if _filled_width(row)), _PROBED_ROWS)]


def _shape(text: str, delimiter: str) -> tuple[int, int]:
    """Counts the first rows that have the usual number of cells, and gives that number too."""
    widths = Counter(map(len, _probe(text, delimiter)))
    width, rows_alike = max(widths.items(), key=lambda each: each[::-1], default=(1, 0))
    return (rows_alike, width) if width > 1 and 2 * rows_alike > widths.total() else (0, 1)


def _rows(text: str, name: str, delimiter: str) -> Iterator[Row]:
    """Yields the rows that are not blank."""
    quoted = delimiter != "\t" or _quotes_between_tabs(text)
    reader = _csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=f"{delimiter} " in text.lstrip().partition("\n")[0],
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            if _filled_width(row):
                yield line, row
            line = reader.line_num + 1
    except _csv.Error as error:
        raise InputError(
            f"{name}, line {line}: this is not CSV, since a double quote is out of place. "
            "Put the whole text in double quotes, and write those inside it twice."
        ) from error


def _quotes_between_tabs(text: str) -> bool:
    """Many programs quote nothing between tabs, so there a cell may start with a quotation."""
    lines = [*islice(filter(str.strip, io.StringIO(text)), MAX_HITS)]
    tabs = {line.count("\t") for line in lines}
    if len(tabs) > 1:
        return True
    with suppress(_csv.Error):
        rows = sum(1 for _ in _csv.reader(lines, delimiter="\t", strict=True))
        return rows == len(lines) or tabs == {0}
    return False


def _check_header(header: Row, below: list[str], name: str) -> None:
    """Refuses a first row that is a spreadsheet's title, or a document."""
    line, top = header
    if _filled_width(below) > _filled_width(top) and len(below) <= len(top):
        raise InputError(f"{name}, line {line}: a column has no name. {_HEADER_FIRST}")
    if top[0].strip().isdecimal() and not "".join(top).isdecimal():
        raise InputError(f"{name}, line {line}: {top[0]} is no column's name. {_HEADER_FIRST}")
    if len(top) == 1 and len(top[0].split()) > _WORDS_IN_A_NAME:
        log.warning(
            f"unbury: {name}: line {line} was read as the column's name. "
            "If it is a text, add a line with a name above it."
        )


def _filled_width(row: list[str]) -> int:
    """Counts the cells up to the last one that is not blank."""
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)


def _column_names(header: list[str]) -> list[str]:
    """Dashboards puts `_source.` before a field's name, and people write `ID`."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = cell.strip().removeprefix("_source.").replace("\\.", ".")
        name = name.lower() if name.lower() in ("id", "_id") else name
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
    return names
