"""CSV files as people save them: any usual delimiter, title rows, blank rows, other headings."""

from __future__ import annotations

import contextlib
import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fer_ros.labels import fold

DELIMITERS = ",;\t|"
HEADING_LINES = 20  # title rows come before the heading


class OpenQuoteError(ValueError):
    """A quote was never closed, and swallowed the rows after it."""


class Row(NamedTuple):
    """A line's number in its file, and its cells by the names of their columns."""

    line: int
    cells: dict[str, str]


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte order mark. Raises ValueError."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from error


def path_in(table: Path, cell: str) -> Path:
    """A path that a table names: relative to the table, and perhaps typed on Windows."""
    return table.parent / Path(cell.replace("\\", "/")).expanduser()


def split_rows(text: str, delimiter: str, quoted: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and stripped cells. Raises OpenQuoteError or csv.Error."""
    # StringIO would copy FER2013's 300 MB at four bytes a character.
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", quoting=quoting
    )
    start = 1
    for cells in reader:
        # A quote that is never closed takes the rows after it for its own text.
        if (
            reader.line_num > start
            and len(cells) > 1
            and any(
                line.count(delimiter) >= len(cells) - 1
                for cell in cells
                for line in cell.splitlines()[1:]
            )
        ):
            raise OpenQuoteError(f"line {start}: a quote is opened and not closed")
        start = reader.line_num + 1
        yield reader.line_num, [cell.strip() for cell in cells]


def heading_word(cell: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.casefold())


class Spellings:
    """Makes one name of those that differ only in case, spacing or a final full stop."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def of(self, name: str) -> str:
        """As it was first written."""
        return self._first.setdefault(fold(name).rstrip("."), name)


def read_table(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str],
    unused: list[str] | None = None,
) -> list[Row] | None:
    """The rows below the heading, or None if no line names the required columns.

    `columns` gives each column's possible headings, the best first, in lower case without spaces.
    The file's other headings are added to `unused`.
    """
    text = read_text(path)
    try:
        for delimiter in DELIMITERS:
            rows = split_rows(text, delimiter)
            for heading in _possible_headings(rows):
                words = [*map(heading_word, heading)]
                places = {
                    name: words.index(found[0])
                    for name, headings in columns.items()
                    if (found := [word for word in headings if word in words])
                }
                if all(name in places for name in required):
                    if twice := [heading[i] for i in places.values() if words.count(words[i]) > 1]:
                        raise ValueError(f"{path} has two columns named {twice[0]!r}")
                    if unused is not None:
                        unused += [
                            h for at, h in enumerate(heading) if h and at not in places.values()
                        ]
                    return [
                        _row(path, line, cells, places, len(heading))
                        for line, cells in rows
                        if any(cells) and cells != heading and not _is_comment(cells)
                    ]
    except OpenQuoteError as error:
        raise ValueError(f"{path}, {error}") from None
    except csv.Error as error:
        raise ValueError(f"{path} is not a CSV file: {error}") from error
    return None


def _possible_headings(rows: Iterator[tuple[int, list[str]]]) -> Iterator[list[str]]:
    with contextlib.suppress(OpenQuoteError):  # in a file without a heading
        for _, cells in islice(rows, HEADING_LINES):
            yield cells


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _row(path: Path, line: int, cells: list[str], places: dict[str, int], width: int) -> Row:
    if any(cells[width:]):
        raise ValueError(
            f"{path}, line {line}: more cells than the heading has; is a quote missing?"
        )
    return Row(line, {name: "".join(cells[at : at + 1]) for name, at in places.items()})
