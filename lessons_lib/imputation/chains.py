"""m completed copies of a table, held in one array so that every step serves them all."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lessons_lib._types import Array
from lessons_lib.imputation.columns import Column


@dataclass(frozen=True)
class Regression:
    """One column's regression on others, in every chain: the first axis of each array.

    ``z`` has a row per case, and its terms begin with the constant. ``x`` and ``y`` are the places
    of the predictors' terms, without the constant, and of the column's own.
    """

    z: Array
    x: Array
    y: Array
    p: int  # how many columns the predictors are
    fitted: Array  # True for the rows that it is fitted to
    total: Array  # z'z
    wanted: Array  # the rows of z in which the column has a gap

    @cached_property
    def products(self) -> Array:
        """z'z in the rows that it is fitted to."""
        return self.total if self.fitted.all() else self.total - self.wanted.mT @ self.wanted


class Chains:
    """``z`` is chains by rows by terms, and ``imputed[j]`` is chains by the gaps of column j.

    A gap is zero in ``z`` until it is first filled. The columns that are ``held`` stay within their
    observed range in ``z``, so that two which predict each other cannot drive each other away.
    """

    def __init__(self, columns: Sequence[Column], m: int, held: Collection[int] = ()) -> None:
        terms = [np.where(c.seen[:, None], c.terms(c.values), 0) for c in columns]
        z = np.hstack([np.ones((len(terms[0]), 1)), *terms])
        ends = np.cumsum([t.shape[1] for t in terms])
        self.columns, self.held = columns, held
        self.places = np.split(np.arange(1, z.shape[1]), ends[:-1])
        self.z, self.products = np.tile(z, (m, 1, 1)), np.tile(z.T @ z, (m, 1, 1))
        self.imputed = [np.zeros((m, len(column.gaps))) for column in columns]

    def regression(self, j: int, on: Iterable[int], all_rows: bool = False) -> Regression:
        """Column j on other columns, in the rows that observe it or else in all rows."""
        column = self.columns[j]
        others = [
            self.places[k] for k in on if k != j and self.columns[k].label not in column.ignores
        ]
        wanted = self.z.take(column.gaps, axis=1)
        x = np.concatenate([np.arange(0), *others])
        fitted = column.seen | all_rows
        return Regression(self.z, x, self.places[j], len(others), fitted, self.products, wanted)

    def fill(self, j: int, values: Array) -> None:
        """Put new values in column j's gaps, and bring the cross-products up to date."""
        column, own = self.columns[j], slice(self.places[j][0], self.places[j][-1] + 1)
        limits = (column.observed.min(), column.observed.max()) if j in self.held else None
        new = column.terms(values.clip(*limits) if limits else values)
        rows = self.z.take(column.gaps, axis=1)
        before = rows[:, :, own].mT @ rows
        self.z[:, column.gaps, own] = rows[:, :, own] = new
        self.products[:, own] += new.mT @ rows - before
        self.products[:, :, own] = self.products[:, own].mT
        self.imputed[j] = values

    def completed(self, j: int) -> Array:
        """Column j with its gaps filled: chains by rows."""
        values = np.tile(self.columns[j].values, (len(self.z), 1))
        values[:, self.columns[j].gaps] = self.imputed[j]
        return values


def predict(z: Array, coef: Array) -> Array:
    """Each chain's rows times its own coefficients."""
    return (z @ coef[:, :, None])[:, :, 0]
