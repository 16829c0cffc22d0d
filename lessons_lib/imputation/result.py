"""What `impute` returns: a list of tables that can also say, and show, how they were made."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lessons_lib._inputs.errors import DataError, listed
from lessons_lib._inputs.labels import as_index, one_or_many, positions
from lessons_lib.display import Shown
from lessons_lib.imputation.routes import Filling

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 12


class Imputations(Shown, list[pd.DataFrame]):
    """A list of completed DataFrames, with a record of how they were made.

    Attributes
    ----------
    table : DataFrame
        A row per column, or with ``by`` per group and column: its ``kind``, how many values were
        ``missing``, and the ``model`` that filled them.
    rounds : int
        How long the longest chain ran: 1 for a monotone pattern, and 0 for the joint normal model.
    trace : DataFrame
        The ``mean`` and ``sd`` of the imputed values, by column, round and chain. Categories count
        as their place among the levels, from 0. A large table's chains run ten at a time, and each
        ten stop when they have settled.
    notes : tuple of str
    """

    def __init__(
        self,
        copies: Iterable[pd.DataFrame],
        data: pd.DataFrame,
        kinds: Mapping[Hashable, str],
        fillings: Mapping[Hashable, Filling],
        notes: Iterable[str],
    ) -> None:
        super().__init__(copies)
        self._data, self._kinds, self._fillings = data.copy(deep=False), kinds, fillings
        self.notes = tuple(notes)
        self.rounds = max((len(t) for f in fillings.values() for t in f.traces.values()), default=0)

    def _by_group(self, tables: Mapping[Hashable, pd.DataFrame]) -> pd.DataFrame:
        if None in tables:
            return tables[None]
        return pd.concat(tables.values(), keys=as_index(tables), names=["group"])

    @cached_property
    def table(self) -> pd.DataFrame:
        labels, unfilled = self._data.columns.tolist(), self._data.isna().sum().tolist()

        def rows(f: Filling) -> list[tuple[str, int, str]]:
            return [
                (self._kinds[label], f.values[label].shape[1], f.models[label])
                if label in f.values
                else (self._kinds.get(label, "unused"), 0 if label in self._kinds else gaps, "")
                for label, gaps in zip(labels, unfilled, strict=True)
            ]

        index, names = as_index(labels).rename("column"), ["kind", "missing", "model"]
        return self._by_group(
            {g: pd.DataFrame(rows(f), index, names) for g, f in self._fillings.items()}
        )

    @cached_property
    def trace(self) -> pd.DataFrame:
        def rows(f: Filling) -> pd.DataFrame:
            stack = np.array(list(f.traces.values())) if f.traces else np.empty((0, 0, 2, 0))
            _, rounds, _, chains = stack.shape
            levels = [as_index(f.traces), range(1, rounds + 1), range(1, chains + 1)]
            index = pd.MultiIndex.from_product(levels, names=["column", "round", "chain"])
            return pd.DataFrame(
                {"mean": stack[:, :, 0].ravel(), "sd": stack[:, :, 1].ravel()}, index
            ).dropna()

        return self._by_group({group: rows(f) for group, f in self._fillings.items()})

    def _title(self) -> str:
        routes = " and ".join(dict.fromkeys(f.route for f in self._fillings.values()))
        rounds = f", in {self.rounds} round{'s' * (self.rounds > 1)}" if self.rounds else ""
        return f"{len(self)} imputations of {len(self._data):,} rows by {routes}{rounds}"

    def _shown(self) -> pd.DataFrame:
        if self.table.index.nlevels == 1:
            return self.table
        names = [f"{group}: {column}" for group, column in self.table.index]
        return self.table.set_axis(pd.Index(names, name="group: column"))

    def stacked(self) -> pd.DataFrame:
        """One long table: ``.imp`` is 0 for the data and then numbers the copies, ``.id`` the rows.

        Write it with ``to_csv(path, index=False, na_rep="NA")``. In R, mice loads that file with
        ``as.mids(read.csv(path, stringsAsFactors = TRUE))``.
        """
        if taken := [name for name in (".imp", ".id") if name in self._data]:
            raise DataError(f"The table already has a column {listed(taken)}. Rename it.")
        long, n = pd.concat([self._data, *self], ignore_index=True), len(self._data)
        long.insert(0, ".imp", long.index // n)
        long.insert(1, ".id", long.index % n + 1)
        return long

    def _panels(self, columns: Any) -> list[Hashable]:
        """The columns asked for, or else those with the most gaps, in the table's order."""
        labels = [c for c in self._data if any(c in f.values for f in self._fillings.values())]
        if not labels:
            raise DataError("Nothing was imputed, so there is nothing to draw.")
        if columns is not None:
            return [
                labels[j] for j in positions(labels, one_or_many(columns, labels), "imputed column")
            ]
        most = sorted(labels, key=lambda label: self._data[label].count())[:MAX_PANELS]
        return [label for label in labels if label in most]

    def plot_trace(self, columns: Any = None) -> "Figure":
        """Draw each chain's mean and sd of the imputed values, round by round.

        The lines should mingle, with no trend. By default it draws up to 12 columns: those with
        the most gaps.
        """
        from lessons_lib.plots.imputations import trace_plot

        traces = {
            str(label) if group is None else f"{group}: {label}": f.traces[label]
            for label in self._panels(columns)
            for group, f in self._fillings.items()
            if label in f.traces
        }
        if not traces:
            raise DataError(
                "These copies come from the joint normal model, whose draws are exact or spaced by "
                "EM's rate, so there are no chains to trace. plot_imputed shows the values."
            )
        return trace_plot(traces)

    def plot_imputed(self, columns: Any = None) -> "Figure":
        """Draw each column's observed values beside its imputed ones.

        Under MAR they may well differ, but the difference should make sense. By default it draws
        up to 12 columns: those with the most gaps.
        """
        from lessons_lib.plots.imputations import imputed_plot

        panels = []
        for label in self._panels(columns):
            gaps = self._data[label].isna().to_numpy()
            panels.append((self._data[label][~gaps], [copy[label][gaps] for copy in self]))
        return imputed_plot(panels)
