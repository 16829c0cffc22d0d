"""From a file of text to a table. pandas parses, and `cells` looks again at what it leaves."""

import io
import re
import unicodedata
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lessons_lib._inputs.errors import DataError, caution
from lessons_lib._inputs.frames import as_frame
from lessons_lib.files import cells, layout, rows

# Before version 3.1, pandas gets a float's last digit right only if asked to.
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}


def as_utf8(path: Path, encoding: str | None) -> bytes:
    """The file in UTF-8, with one spelling of each accented letter and of the end of a line."""
    from bs4.dammit import UnicodeDammit

    # Any bytes are valid Latin-1 (l1), so no detector that happens to be installed is ever asked.
    tried = [encoding] if encoding else ["utf-8", "windows-1252"]
    decoded = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=[*tried, "l1"])
    text = unicodedata.normalize("NFC", decoded.unicode_markup or "").removeprefix("\ufeff")
    if "\0" in text or decoded.original_encoding == "l1":
        raise DataError(
            f"{path.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Name its "
            "encoding, as in encoding='cp1250', or save it as UTF-8 CSV or xlsx."
        )
    if decoded.original_encoding == "windows-1252" and not encoding:
        caution(f"{path.name} was read as Windows-1252. If letters look wrong, give encoding=.")
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode()


def read(data: bytes, sep: str | None, na_values: Any, decimal: str | None) -> pd.DataFrame:
    """The table in this text. Until the end, its index is the line that each row came from."""
    sep = sep or layout.find_separator(data)
    header, names, lines = layout.find_table(data, sep)
    codes = cells.declared(names, na_values)
    skip = set(np.setdiff1d(np.arange(lines[-1]), lines - 1, assume_unique=True).tolist())

    def parse(nrows: int = len(lines), **options: Any) -> pd.DataFrame:
        options |= {"skiprows": skip, "keep_default_na": False, "skipinitialspace": True}
        options |= {"sep": sep.replace(" ", r"\s+"), "na_values": dict(enumerate(codes))}
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(io.BytesIO(data), header=None, nrows=nrows, **options)
        return table.set_axis(lines[:nrows])

    # The first rows usually settle the decimal mark. If not, no fraction is taken on trust.
    sample = parse(min(len(lines), 1 + 2000 // len(names)), dtype=object)
    mark = cells.Mark(decimal, given=True) if decimal else cells.find_mark(sample, sep)
    table = parse(decimal=mark.sign or ".", **_EXACT)
    sure = "iuf" if mark.sign or not re.search(rb"\.\d", data) else "iu"
    left = [j for j, dtype in enumerate(table.dtypes) if dtype.kind not in sure]
    if again := [j for j in left if pd.api.types.infer_dtype(table[j]) != "string"]:
        table[again] = parse(usecols=again, dtype=object)
    mark = mark if mark.given or mark.proof else cells.find_mark(table[left], sep)
    for j in left:
        table[j] = cells.convert(table[j].rename(names[j]), codes[j], mark)
    table = pd.DataFrame({j: cells.without(table[j], codes[j]) for j in table}, copy=False)

    used = [j for j, name in enumerate(names) if name or table[j].count()]
    for j in used[1:]:
        if not names[j] or names.index(names[j]) < j:
            fault = f"is also named {names[j]!r}" if names[j] else "has values but no name"
            raise DataError(
                f"Column {j + 1} {fault} on line {header}. Give every column a name of its own, "
                "all on one line above the data."
            )
    table = table[used].set_axis([names[j] for j in used], axis=1)
    rows.check(as_frame(table.dropna(how="all")), header)
    table = table.reset_index(drop=True)
    return as_frame(table.set_index("").rename_axis(None)) if "" in table else table
