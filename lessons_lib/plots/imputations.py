"""The two checks on a set of imputations: traces, and observed beside imputed."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from lessons_lib._types import Array
from lessons_lib.plots.style import IMPUTED, OBSERVED, TRUE

FEW_VALUES = 12


def trace_plot(traces: Mapping[str, Array]) -> Figure:
    """A row of two panels for each array of rounds by (mean, sd) by chains, NaN once stopped."""
    size = (6.4, 0.7 + 1.3 * len(traces))
    figure, axes = plt.subplots(len(traces), 2, figsize=size, squeeze=False, layout="constrained")
    for row, (name, trace) in zip(axes, traces.items(), strict=True):
        rounds, marker = np.arange(1, len(trace) + 1), "." if len(trace) == 1 else ""
        for k, ax in enumerate(row):
            ax.plot(rounds, trace[:, k], color=IMPUTED, ls="-", lw=0.7, alpha=0.6, marker=marker)
            mean = np.nanmean(trace[:, k], axis=1)
            ax.plot(rounds, mean, color=TRUE, ls="-", lw=1.5, marker=marker)
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        row[0].set_ylabel(name, parse_math=False)
    for k, what in enumerate(["mean", "sd"]):
        axes[0, k].set_title(f"{what} of the imputed values")
        axes[-1, k].set_xlabel("round")
    return figure


def imputed_plot(panels: Sequence[tuple[pd.Series, Sequence[pd.Series]]]) -> Figure:
    """A panel for each pair of a column's observed values, and its imputed ones in each copy."""
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down = -(-len(panels) // across)
    figure = plt.figure(figsize=(6.4, 0.6 + 2 * down), layout="constrained")
    for k, (observed, imputed) in enumerate(panels, start=1):
        ax = figure.add_subplot(down, across, k)
        everything = pd.concat([observed, *imputed])
        numeric = pd.api.types.infer_dtype(everything) in NUMBERS
        (_cumulative if numeric and everything.nunique() > FEW_VALUES else _bars)(
            ax, observed, imputed
        )
        ax.set_xlabel(str(observed.name), parse_math=False)
    keys = [
        Patch(color=OBSERVED, label="observed (thick line, or solid bar)"),
        Patch(fc="white", ec=IMPUTED, hatch="////", label="imputed (a thin line per copy)"),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    return figure


NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}


def _cumulative(ax: Axes, observed: pd.Series, imputed: Sequence[pd.Series]) -> None:
    for values in imputed:
        ax.ecdf(values.to_numpy(dtype=float), color=IMPUTED, ls="-", lw=0.7, alpha=0.6)
    ax.ecdf(observed.to_numpy(dtype=float), color=OBSERVED, ls="-", lw=2.2)
    ax.set_ylabel("share at or below")


def _bars(ax: Axes, observed: pd.Series, imputed: Sequence[pd.Series]) -> None:
    counts = [
        values.value_counts(normalize=True, sort=False) for values in (observed, pd.concat(imputed))
    ]
    shares = pd.concat(counts, axis=1, sort=True).fillna(0).astype(float)
    x = np.arange(len(shares))
    ax.bar(x - 0.2, shares.iloc[:, 0], 0.4, color=OBSERVED)
    ax.bar(x + 0.2, shares.iloc[:, 1], 0.4, fc="white", ec=IMPUTED, hatch="////")
    names = [
        f"{level:g}" if isinstance(level, float) else str(level)[:20] for level in shares.index
    ]
    crowded = sum(map(len, names)) + len(names) > 22
    size = min(9, 130 / len(names))
    ax.set_xticks(x, names, parse_math=False, rotation=90 * crowded, fontsize=size)
    ax.set_ylabel("share")
