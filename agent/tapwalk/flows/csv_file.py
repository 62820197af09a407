"""Reads rows of data, one at a time, from CSV files as spreadsheets save them."""

from __future__ import annotations

import csv
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from tapwalk.errors import InputError
from tapwalk.flows.format import Step
from tapwalk.ui.text import counted, folded, one_line

LARGEST_FILE = 100 * 2**20
LONGEST_LINE = 2_000_000
_ROWS_ABOVE_THE_HEADER = 1000
_DELIMITERS = ",;\t"


@dataclass(frozen=True, slots=True)
class DataRow:
    """One row of a CSV file, below its header."""

    number: int  # among the rows of data, from 1
    line: int  # where it begins in the file
    cells: Sequence[str]


@dataclass(frozen=True)
class CsvFile:
    """A CSV file whose header and delimiter `open_csv` has found.

    Each `rows` call reads it again.
    """

    path: Path
    encoding: str
    delimiter: str
    header: Sequence[str]
    header_line: int  # the header's last line, as a name can hold a line break

    def columns_for(self, steps: Sequence[Step]) -> dict[int, int]:
        """Map each step's index to a column's. The nth step with a label takes its nth column."""
        unclaimed = defaultdict(list)
        for column, name in enumerate(self.header):
            unclaimed[_plain(name)].append(column)
        return {
            index: unclaimed[_plain(label)].pop(0)
            for index, label in labels_of(steps).items()
            if unclaimed[_plain(label)]
        }

    def column_called(self, label: str) -> int | None:
        return next(
            (n for n, name in enumerate(self.header) if _plain(name) == _plain(label)), None
        )

    def rows(self) -> Iterator[DataRow]:
        with _lines_of(self.path, self.encoding) as lines:
            below = islice(lines, self.header_line, None)
            reader = csv.reader(below, delimiter=self.delimiter, strict=True)
            number, line = 0, self.header_line + 1
            try:
                for cells in reader:
                    if any(cell.strip() for cell in cells):
                        number += 1
                        yield self._whole(DataRow(number, line, cells))
                    line = self.header_line + reader.line_num + 1
            except csv.Error as error:
                raise InputError(f"{self.path}: line {line}: {_explained(error)}") from None

    def fingerprint(self) -> str:
        """Hash the file, to tell whether it changes.

        The hash is slow, as the file may hold secrets.
        """
        with self.path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
        return hashlib.pbkdf2_hmac("sha256", content, b"tapwalk", 100_000, dklen=4).hex()

    def _whole(self, row: DataRow) -> DataRow:
        width = len(self.header)
        if len(row.cells) < width or any(cell.strip() for cell in row.cells[width:]):
            separator = "tab" if self.delimiter == "\t" else f'"{self.delimiter}"'
            hint = f" Put a cell that holds a {separator} in quotes."
            raise InputError(
                f"{self.path}: line {row.line}: row {row.number} is ragged: it has "
                f"{counted(len(row.cells), 'cell')}, and the header has "
                f"{width}.{hint if len(row.cells) > width else ''}"
            )
        return row


def labels_of(steps: Sequence[Step]) -> dict[int, str]:
    return {index: s.label for index, s in enumerate(steps) if s.label and s.takes_value}


def open_csv(path: Path, labels: Collection[str], encoding: str = "utf-8") -> CsvFile:
    """Find the header: the first row that names a label when split by comma, semicolon or tab."""
    if not labels:
        raise InputError(
            f"{path}: no step of the flow has a label, so none would take a column. "
            'Add label = "COLUMN" to each step that should.'
        )
    wanted = set(map(_plain, labels))
    found = (_header(path, encoding, delimiter, wanted) for delimiter in _DELIMITERS)

    def merit(csv_file: CsvFile) -> tuple[int, int, int]:
        named = sum(_plain(name) in wanted for name in csv_file.header)
        return -csv_file.header_line, named, len(csv_file.header)

    if best := max(filter(None, found), key=merit, default=None):
        return best
    names = ", ".join(dict.fromkeys(f'"{one_line(label)}"' for label in labels))
    raise InputError(f"{path}: it has no header: no row names a label of the flow ({names}).")


def _header(path: Path, encoding: str, delimiter: str, wanted: set[str]) -> CsvFile | None:
    with _lines_of(path, encoding) as lines, suppress(csv.Error):
        reader = csv.reader(lines, delimiter=delimiter)
        for cells in islice(reader, _ROWS_ABOVE_THE_HEADER):
            if wanted.intersection(map(_plain, cells)):
                while not cells[-1].strip():  # a wider title leaves empty cells behind
                    cells.pop()
                names = [" ".join(name.split()) for name in cells]
                return CsvFile(path, encoding, delimiter, names, reader.line_num)
    return None


def _plain(name: str) -> str:
    return folded(name.strip().strip('"'))


@contextmanager
def _lines_of(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    advice = "Save it as CSV UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: --csv takes a file, which is read more than once.")
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: a CSV file may hold at most {LARGEST_FILE // 2**20} MB.")
        file = path.open(encoding=encoding)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except LookupError:
        raise InputError(f"--encoding: there is none called {encoding}.") from None
    with file:
        try:
            lines = _short_lines(file, path)
            first = next(lines, "").removeprefix("\ufeff")
            if "\0" in first:
                raise UnicodeError
            yield chain([first], lines)
        except UnicodeError:
            line = path.read_bytes().decode(encoding, "replace").partition("\ufffd")[0].count("\n")
            raise InputError(
                f"{path}: line {line + 1}: it is not {encoding.upper()}. {advice}"
            ) from None


def _short_lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), start=1):
        if len(line) > LONGEST_LINE:
            raise InputError(
                f"{path}: line {number}: a line may hold at most {LONGEST_LINE:,} characters. "
                "Each row goes on a line of its own."
            )
        yield line


def _explained(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"a cell may hold at most {csv.field_size_limit():,} characters. Is a quote left open?"
        )
    if "end of data" in str(error):
        return "a quote is opened and never closed"
    return 'text follows a closing quote. Inside quotes, write a quote as "".'
