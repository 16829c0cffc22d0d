"""Find a total, a mean or a note in the last rows of a table."""

import re
from typing import Any

import numpy as np
import pandas as pd

from lessons_lib._types import Array

FOOT, NEAR = 10, 200  # the last rows, where a summary is looked for, and those it is compared with
UNUSUAL = 0.03
_SAYS_SO = re.compile(  # not Max or SD, which may be a boy and a state
    r"(?i)((grand |sub)?totals?|overall|sum|mean|average|median|min(imum)?|(source|notes?):.*)"
    r"( \(.*\))?:?"
)


@np.errstate(all="ignore")  # a cell may be infinite, or a column empty
def find(table: pd.DataFrame, numbers: Array) -> list[int]:
    """The lines that say that they are a summary, or that are unlike a case and add nothing."""
    # A row's look is the form of its first cell, and the space above it.
    forms = [_form(label) for label in table.iloc[-NEAR:, 0]]
    looks = np.c_[forms, np.diff(table.index, prepend=table.index[0] - 1)[-NEAR:]]
    start, found = -min(len(table) - 2, FOOT), []
    moments = _moments(numbers[:start])
    for i in range(start, 0):
        (name, label), *others = table.iloc[i].dropna().items()
        says_so = _SAYS_SO.fullmatch(str(label)) and table[name].eq(label).sum() == 1
        alike, row = looks[:i] == looks[i], numbers[i]
        is_note = row.size and np.isnan(row).all() and not others and not alike.any(axis=0).all()
        usual = _share(alike).prod() * _luck(row, numbers[-NEAR:i], *moments)
        if says_so or is_note or usual < UNUSUAL:
            found.append(table.index[i])
        moments += _moments(numbers[[i]])
    return found


def _luck(row: Array, near: Array, count: Array, total: Array, squares: Array) -> float:
    """If most of the row is one statistic of the rest, how easily a case would hit on that.

    It is harder the fewer cases have so many decimals, and the further off the nearest is. A
    number that the column already holds shows nothing: many a rating equals the mean.
    """
    distance, decimals = np.fmin.reduce(abs(near - row)), _decimals(row)
    step, sd = 10.0**-decimals, np.sqrt((squares - total**2 / count) / (count - 1))
    rounding = np.minimum(step / 2, (1 + abs(row)) / 20)  # nobody gives a mean of 1.3 as 1
    hits = max(np.isclose([total, total / count, sd, count], row, 1e-6, rounding), key=np.sum)
    new = hits & (distance > 0) & (count > 2)
    if hits.sum() <= np.isfinite(row).sum() / 2 or not new.any():
        return np.inf
    return (_share(_decimals(near) >= decimals) * np.fmin(1, step / distance))[new].prod()


def _moments(numbers: Array) -> Array:
    seen = np.isfinite(numbers)
    values = np.where(seen, numbers, 0)
    return np.array([seen.sum(axis=0), values.sum(axis=0), (values**2).sum(axis=0)])


def _decimals(numbers: Array) -> Array:
    return np.sum([abs(numbers.round(d) - numbers) > 0 for d in range(10)], axis=0)


def _form(label: Any) -> int:
    """A blank, a word, or something with a digit."""
    return -1 if pd.isna(label) else bool(re.search(r"\d", str(label)))


def _share(alike: Any) -> Array:
    """The share of each column's rows that are alike. None in a few rows proves little."""
    return (alike.sum(axis=0) + 0.5) / (len(alike) + 0.5)
