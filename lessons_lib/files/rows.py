"""Refuse a case mistaken for the names, and units, notes or totals mistaken for a case."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from lessons_lib._inputs.errors import DataError, caution, listed
from lessons_lib.files import cells, summaries


def check(table: pd.DataFrame, header: int) -> None:
    """The table is indexed by line, and its names came from the line `header`."""
    numeric = table.drop(columns=[n for n in table if infer_dtype(table[n]) == "string"])
    mixed = numeric.loc[:, numeric.dtypes == "object"]
    words = mixed.map(lambda cell: isinstance(cell, str)).astype(bool)
    numeric[list(mixed)] = mixed.mask(words)
    numbers = numeric.to_numpy(float, na_value=np.nan)
    if _names_are_a_case(table, list(numeric)):
        raise DataError(
            f"Line {header} should name the columns, but holds {listed(table, limit=4)}. Give "
            "every column a name above the data, with a letter in it: q1, say, and not 1."
        )
    notes = mixed.map(lambda cell: isinstance(cell, str) and cell[0] not in "<>≤≥#").astype(bool)
    stray = table.index[notes.any(axis=1) & np.isnan(numbers).all(axis=1)].tolist()
    if stray := stray or summaries.find(table, numbers):
        raise DataError(
            f"Line {stray[0]} holds {listed(table.loc[stray[0]].dropna(), limit=4)}, which looks "
            "like units, a note, a summary or more column names. Delete all such lines. If these "
            "are the true names, delete the lines above them. If it is a case, declare any text "
            "among its numbers in na_values, or else make it the first row of data."
        )
    first = words.loc[:, words.any()].idxmax()
    if found := [f"{table[n][i][:40]!r} in {n!r} on line {i}" for n, i in first.items()]:
        caution(
            f"There is text among the numbers, first at {'; '.join(found)}. Correct it in the "
            "file or, if it stands for a gap, declare it in na_values."
        )


def _names_are_a_case(table: pd.DataFrame, numeric: list[str]) -> bool:
    """Numbers above numbers are a case, unless they are years or count off, beside real names."""
    if not all(n in cells.GAPS or cells.kind(n) in (*cells.NUMBERS, "truth") for n in numeric):
        return False
    years = all(re.fullmatch(r"((19|20)\d\d)?", name) for name in numeric)
    values = [int(name) if name.isdecimal() else np.nan for name in numeric if name]
    steps = set(np.diff(values))
    counts = values in ([0, 1], [1, 2]) or (len(values) > 2 and len(steps) == 1 and min(steps) > 0)
    words = [name for name in table if name and name not in numeric]
    named = any(re.fullmatch(r"\D\D+", name) and name not in cells.GAPS for name in words)
    by_pandas = all(name == str(j) for j, name in enumerate(filter(None, table)))
    recurs = any(table[name].eq(name).any() for name in words)
    return recurs or not (years or (counts and named) or by_pandas)
