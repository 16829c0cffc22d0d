"""From values for the gaps to completed copies of the user's table, in its own types."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from lessons_lib._types import Array
from lessons_lib.imputation.kinds import as_numbered


def completed_copies(
    frame: pd.DataFrame, values: Mapping[Hashable, Array], m: int, keep_types: bool
) -> list[pd.DataFrame]:
    """``values`` has, for each column to be filled, an array of copies by gaps."""
    copies, gaps = [], frame.isna().to_numpy().T
    filled = {j: values[label] for j, label in enumerate(frame.columns) if label in values}
    rows = {j: np.flatnonzero(gaps[j]) for j in filled}
    if all(dtype == np.dtype(float) for dtype in frame.dtypes.tolist()):
        original = frame.to_numpy()
        for c in range(m):
            cells = original.copy(order="F")
            for j in filled:
                cells[:, j][rows[j]] = filled[j][c]
            copies.append(pd.DataFrame(cells, frame.index.copy(), frame.columns.copy(), copy=False))
        return copies
    copies = [frame.copy() for _ in range(m)]
    for j, drawn in filled.items():
        stock, places = _stock(frame.iloc[:, j], drawn, keep_types)
        chosen = np.arange(len(frame))
        for copy, own in zip(copies, places, strict=True):
            chosen[rows[j]] = own
            copy.isetitem(j, pd.Series(stock.take(chosen), frame.index, stock.dtype, copy=False))
    return copies


def _stock(
    series: pd.Series, drawn: Array, keep_type: bool
) -> tuple[pd.api.extensions.ExtensionArray | Array, Array]:
    """The column's cells followed by any new ones, and the place of each drawn value in those."""
    numbers, _ = as_numbered(series)
    distinct, first = np.unique(numbers, return_index=True)
    places = first[distinct.searchsorted(drawn)]
    new = numbers[places] != drawn
    places[new] = len(series) + np.arange(new.sum())
    if not keep_type or (new.any() and not _can_hold(series, drawn)):
        return np.append(numbers, drawn[new]), places
    cells, extra = series, pd.Series(drawn[new])
    if new.any():  # in a column of objects or text, 41 should not become 41.0
        extra = extra.convert_dtypes() if series.dtype.kind in "OU" else extra
        cells = pd.concat([series, extra.astype(series.dtype)])
    return cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.array, places


def _can_hold(series: pd.Series, drawn: Array) -> bool:
    """A type of whole numbers cannot hold every draw, as after a shift of a half."""
    if series.dtype.kind not in "iu":
        return True
    limits = np.iinfo(getattr(series.dtype, "numpy_dtype", np.int64))
    return not (drawn % 1).any() and limits.min <= drawn.min() and drawn.max() <= limits.max
