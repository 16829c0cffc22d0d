"""Where the table is in a text: its separator, its header and its lines of data."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice

import numpy as np
import pandas as pd

from lessons_lib._inputs.errors import DataError
from lessons_lib.files import cells

HEAD = 200  # the rows that decide the separator and the header


def _rows(data: bytes, sep: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row that has something in it, with its line number."""
    text, line = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore"), 0
    trimmed = (each.strip(" \n") for each in text)
    reader = csv.reader(trimmed, delimiter=sep, skipinitialspace=True, strict=strict)
    try:
        for line, row in enumerate(reader, start=1):
            if any(map(str.strip, row)):
                yield line, row
    except csv.Error:
        raise DataError(f"A quotation mark after line {line} is misplaced or unclosed.") from None


def find_separator(data: bytes) -> str:
    """The separator that splits most rows alike. A comma may be a decimal mark, so loses a tie."""
    sample = data[:100_000]

    def evenness(sep: str) -> int:
        widths = Counter(len(row) for _, row in islice(_rows(sample, sep), HEAD))
        return max((count for width, count in widths.items() if width > 1), default=0)

    # Spaces serve if nothing else could, and they part both the names and a row with a number.
    bare = re.sub(rb'"[^"]*"', b"0", sample)
    spaced = re.match(rb"\s*\S+ +\S", bare) and re.search(rb"\n(?=.*\d).*\S +\S", bare)
    return " " if spaced and not re.search(rb"[\t;|]|\D,|,\D", bare) else max("\t;|,", key=evenness)


def find_header(head: Mapping[int, list[str]]) -> int:
    """The first row that spans the table. One stray cell further out does not count."""
    reach = {i: max(j for j, cell in enumerate(row) if cell.strip()) for i, row in head.items()}
    return next((i for i in head if reach[i] >= sorted(reach.values())[-2:][0]), 0)


def _r_header(head: Mapping[int, list[str]], sep: str, quoted: bool) -> int:
    """The line, if any, that is one cell short of the cases under it: R leaves a name out."""
    (line, names), *body = head.items()
    # Without R's quotation marks, one name may be a title, and a spare comma a decimal mark.
    if not quoted and (len(names) == 1 or sep == ","):
        return 0
    fits = all(len(row) == len(names) + 1 for _, row in body) and any(r[-1] for _, r in body)
    return line if fits and any(cells.kind(x) in cells.NUMBERS for x in body[0][1]) else 0


def find_table(data: bytes, sep: str) -> tuple[int, list[str], pd.Index]:
    """The header's line, its names, and the lines of data. pandas would pad a short line."""
    rest = _rows(data, sep, strict=True)
    head = dict(islice(rest, HEAD))
    if not any(cell.strip(",;|") for row in head.values() for cell in row):
        raise DataError("The file is empty.")
    by_r = _r_header(head, sep, quoted=data.startswith(b'"'))
    header = by_r or find_header(head)
    names = [" ".join(name.split()) for name in [""] * bool(by_r) + head[header]]
    if b'"' in data or sep == " ":
        widths = {i: len(row) for i, row in chain(head.items(), rest)}
    else:  # the same, but faster
        mark, blank = sep.encode(), f"{sep} \t\n".encode()
        widths = {i: s.count(mark) + 1 for i, s in enumerate(io.BytesIO(data), 1) if s.strip(blank)}
    body = pd.Series(np.fromiter(widths.values(), int), np.fromiter(widths, int)).loc[header + 1 :]
    if body.empty:
        raise DataError(f"There are no rows of data under the column names on line {header}.")
    width = max(max(j for j, name in enumerate(names, 1) if name), body.mode()[0])
    if len(ragged := body[body != width]):
        raise DataError(
            f"Line {ragged.index[0]} has {ragged.iloc[0]} cell(s), but the table that begins on "
            f"line {header} has {width}. Delete it if it is a note; otherwise give it one cell "
            "per column, with NA for a gap and quotation marks round any that holds a separator."
        )
    return header, (names + [""] * width)[:width], body.index
