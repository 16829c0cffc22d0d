"""impute: completed copies of a user's table."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lessons_lib._inputs.errors import DataError, OptionError, caution, listed
from lessons_lib._inputs.frames import as_frame
from lessons_lib._inputs.labels import one_or_many, positions
from lessons_lib._inputs.limits import check_choice, check_count, check_size
from lessons_lib._inputs.suspects import confirm
from lessons_lib._types import Array, Data, Seed
from lessons_lib.imputation.columns import Column
from lessons_lib.imputation.formulas import Analysis
from lessons_lib.imputation.kinds import read_columns
from lessons_lib.imputation.restoring import completed_copies
from lessons_lib.imputation.result import Imputations
from lessons_lib.imputation.routes import Filling, as_asked, as_suits
from lessons_lib.imputation.shifts import Shift, as_shifts

IMPUTERS = ("auto", "normal", "pmm")


def impute(
    data: Data,
    m: int = 20,
    rng: Seed = None,
    method: str = "auto",
    shift: Shift = None,
    *,
    by: Any = None,
    model: str | None = None,
) -> Imputations:
    """Make m completed copies of the data, by proper multiple imputation under MAR.

    Parameters
    ----------
    data : DataFrame or 2-D array
        Numbers, booleans, ratings, text and categories, any of them with gaps. Include the outcome
        of the analysis to come, and anything that predicts the gaps. Identifiers, dates and free
        text pass through unused. Make codes for groups, such as clinic 1 to 8, a category.
    m : int
    rng : seed or Generator
        The same table and seed give the same draws, whatever the shift. Different tables get
        independent draws.
    method : {"auto", "normal", "pmm"}
        "auto" chooses a model for each column, as in the notes. The other two fit the joint normal
        model, so only numbers may have gaps. "normal" draws from it, whether or not the column can
        take such values. "pmm" (predictive mean matching) borrows each value from one of the five
        observed rows with the nearest prediction, so it never leaves the observed range.
    shift : dict, optional
        ``{"dose": delta}`` adds delta to that column's imputed values, to explore MNAR. With
        ``by``, ``{"dose": {"treated": delta}}`` shifts one group. The sum is left unrounded.
    by : label or list of labels, optional
        Impute each group of rows by itself, as for the arms of a trial.
    model : str, optional
        The analysis to come, if it has curves or interactions: ``"y ~ x + I(x**2) + x:z"``. The
        imputations are then compatible with that regression, which is logistic if y has two values.
        Other columns join it as straight lines. Leave squares and products out of the table.

    Returns
    -------
    Imputations
        A list of DataFrames, with the index, the columns and every observed value unchanged, and
        with "auto" their types too. Print it to see what was done to each column.

    Raises
    ------
    DataError
        If the chains have not settled after 1,000 rounds, or the data cannot say how two columns
        are related.

    Notes
    -----
    "auto" chooses as follows.

    - Two values: logistic regression. Unordered categories: multinomial regression.
    - Ratings, which have at most 11 values: ordinal regression. So too ordered categories, unless
      there are ten rows for each coefficient of a multinomial one.
    - Other numbers: normal draws if the residuals look normal, and otherwise matching, on the log
      scale if that fits better. Donors that were as prone to be missing as the gap come first. A
      gap with no near donor follows the trend beyond the donors. Draws keep the column's steps
      and decimals, its sign if it has only one, and any limit at which its values pile up.

    A column that is computed from others, such as a total or a body mass index, is drawn after
    them, by its own regression. Where it must agree with them exactly, compute it again.

    If every incomplete column is normal, the draws come from the joint normal model. Otherwise a
    monotone pattern takes one round of chained equations, and any other takes rounds until the
    chains have forgotten their start.

    Examples
    --------
    >>> data = pd.DataFrame({
    ...     "age": [8, 10, 12, 14, 16, 11, 13, 15],
    ...     "dose": [0.5, 0.9, None, 1.1, 1.4, 0.8, 1.2, None],
    ...     "pump": ["no", "no", "yes", None, "yes", "no", "yes", "no"],
    ... })
    >>> copies = impute(data, m=3, rng=1)
    >>> len(copies), bool(copies[0].notna().all(axis=None))
    (3, True)
    >>> copies.table["model"].tolist()
    ['', 'normal', 'logistic']
    """
    check_choice(method, "method", IMPUTERS)
    m, frame, rng = check_count(m, "m"), as_frame(data), np.random.default_rng(rng)
    check_size(m * frame.size, "The imputations", "Ask for fewer at a time.")
    if model is not None and method != "auto":
        raise OptionError('model= chooses its own draws, so it needs method="auto".')
    keys, groups = _groups(frame, by)
    analysis = None if model is None else Analysis(model, frame)
    if method == "auto":
        columns = _columns(frame, keys, analysis)
        kinds = {column.label: column.kind for column in columns}
    else:
        kinds = {k: "categories" if t == "category" else "number" for k, t in frame.dtypes.items()}
    shifts = as_shifts(shift, frame, groups, kinds)

    fillings, notes = {}, []
    for group, rows in groups.items():
        where = "" if by is None else f"In the group {listed([group])}: "
        try:
            if method == "auto":
                own = [replace(column, values=column.values[rows]) for column in columns]
                fillings[group] = as_suits(own, m, rng, analysis)
            else:
                part = frame if by is None else frame.take(rows).drop(columns=keys)
                fillings[group] = as_asked(part, m, rng, method)
        except DataError as error:
            raise type(error)(f"{where}{error}") from None
        notes += [where + doubt for doubt in fillings[group].doubts]
    for note in notes:  # a list of tables is often never printed
        caution(note)

    values = _merged(frame, groups, fillings)
    for label, amounts in shifts.items():
        values[label] = values[label] + amounts
    if left := [label for label in frame if label not in kinds and frame[label].hasnans]:
        notes.append(f"The gaps in {listed(left)} remain: dates and identifiers are not imputed.")
    shifted = f"Not MAR: the imputed values of {listed(shifts)} were shifted."
    notes.append(shifted if shifts else "Assumes MAR.")
    copies = completed_copies(frame, values, m, keep_types=method == "auto")
    # A drawn value may look like a code, above all once shifted, but the observed ones have passed.
    attrs = confirm(frame.head(1), *values).attrs
    for copy in copies:
        copy.attrs = attrs
    return Imputations(copies, frame, kinds, fillings, notes)


def _groups(frame: pd.DataFrame, by: Any) -> tuple[list[Hashable], dict[Hashable, Array]]:
    """The columns in ``by``, and each group's rows. With no groups, the one key is None."""
    if by is None:
        return [], {None: np.arange(len(frame))}
    labels = frame.columns.tolist()
    keys = [labels[j] for j in positions(labels, one_or_many(by, labels))]
    if not keys or frame[keys].isna().any(axis=None):
        raise DataError(
            f"by= needs a group for every row, and {listed(keys) or 'it'} has gaps. Leave it as an "
            "ordinary column to impute it too."
        )
    return keys, frame.groupby([frame[key] for key in keys], observed=True).indices


def _columns(frame: pd.DataFrame, keys: list[Hashable], analysis: Analysis | None) -> list[Column]:
    if analysis is None:
        return read_columns(frame, keys)
    named = [analysis.outcome, *analysis.predictors]
    columns = read_columns(frame, [*keys, *named])
    kinds = {column.label: column.kind for column in columns}
    if unused := [label for label in named if label not in kinds]:
        raise DataError(f"The model names {listed(unused)}: a date, an identifier or a constant.")
    if kinds[analysis.outcome] in ("categories", "ordered"):
        raise DataError(
            f"The outcome {listed([analysis.outcome])} has more than two categories, and model= is "
            "for linear and logistic regression. Impute without it, using by= for an interaction."
        )
    return columns


def _merged(
    frame: pd.DataFrame, groups: Mapping[Hashable, Array], fillings: Mapping[Hashable, Filling]
) -> dict[Hashable, Array]:
    """The groups' values for each column's gaps, back in the order of the table's rows."""
    if None in fillings:
        return dict(fillings[None].values)
    merged = {}
    for label in {label for filling in fillings.values() for label in filling.values}:
        gaps = frame[label].isna().to_numpy()
        order = np.concatenate([rows[gaps[rows]] for rows in groups.values()]).argsort()
        parts = [filling.values[label] for filling in fillings.values() if label in filling.values]
        merged[label] = np.hstack(parts)[:, order]
    return merged
