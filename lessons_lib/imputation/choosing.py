"""A model for each incomplete column, chosen with the help of a rough first completion."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.special import ndtr

from lessons_lib._progress import progress
from lessons_lib._types import Array
from lessons_lib.imputation.chained import Models, chained_equations
from lessons_lib.imputation.chains import Chains, Regression
from lessons_lib.imputation.columns import Column
from lessons_lib.imputation.conditionals import Matching, Normal, Resampling, looks_normal
from lessons_lib.imputation.logistic import Logistic, Ordinal


def plain_model(column: Column) -> Normal | Logistic:
    if column.levels is None:
        return Normal(column, log=column.skewed)
    return Logistic(column) if column.grouped else Ordinal(column)


def choose_models(columns: Sequence[Column], order: list[int], staircase: bool) -> Models:
    """A column with levels gets a logistic model. For the rest, look at the residuals."""
    models = {j: plain_model(columns[j]) for j in order}
    pilot = Chains(columns, 1)
    visits = chained_equations(pilot, models, np.random.default_rng(0))
    for _ in progress(islice(visits, len(order) * (1 if staircase else 3)), "Choosing models"):
        pass
    for place, (j, model) in enumerate(models.items()):
        if isinstance(model, Normal):
            given = [k for k in range(len(columns)) if not (staircase and k in order[place:])]
            r = pilot.regression(j, given)
            models[j] = _for_numbers(columns[j], model.variance, r, len(order))
    return models


def _fitted(model: Normal, r: Regression) -> tuple[Array, Array]:
    """The prediction for every row, and the observed rows' residuals."""
    coef = np.zeros(r.z.shape[2])
    coef[np.append(0, r.x)] = model.estimate(r)[0][0]
    predicted = r.z[0] @ coef
    return predicted, (r.z[0, :, r.y[int(model.log)]] - predicted)[r.fitted]


def _for_numbers(column: Column, variance: float, r: Regression, tests: int) -> Normal:
    """Normal draws, unless the residuals are not normal or the draws would be impossible."""
    model, (centre, scale) = Normal(column, False, variance), column.units
    predicted, residuals = _fitted(model, r)
    sd, half_step = residuals.std() + 1e-12, (column.step or 0) / 2

    def outside(limits: tuple[float, float], rows: Array) -> Array:
        low, high = (np.array(limits) - centre[0]) / scale[0]
        return ndtr((low - predicted[rows]) / sd) + ndtr((predicted[rows] - high) / sd)

    # About two rows should be expected beyond the extremes. Many more show an end to the scale.
    extremes = column.observed.min() - half_step, column.observed.max() + half_step
    roomy = outside(column.bounds, column.gaps).mean() < 0.025
    normal = roomy and outside(extremes, r.fitted).sum() < 12 and looks_normal(residuals, tests)
    if column.skewed:
        # The scale matters most beyond the donors, where the logarithm predicts exponential
        # growth. So it must be clearly likelier, predict about as well, and meet no outlier.
        logs, log_residuals = _fitted(replace(model, log=True), r)
        ratio = (log_residuals.std() + 1e-12) * scale[1] * np.exp(centre[1]) / (sd * scale[0])
        likelier = ratio < 0.85 and ratio ** len(residuals) < (0.05 if normal else 1)
        curve, positive = np.exp(scale[1] * logs[r.fitted]), column.observed + column.offset
        errors = (positive - curve * positive.mean() / curve.mean()) / scale[0]
        lower, upper = np.quantile(logs, [0.25, 0.75])
        tame = logs.max() <= max(upper + 3 * (upper - lower), logs[r.fitted].max())
        if likelier and abs(errors).mean() < 1.05 * abs(residuals).mean() and tame:
            return Matching(column, True, min(log_residuals.var(), 1))
    return model if normal else Matching(column, False, variance)


def proposal_model(column: Column) -> Normal | Logistic:
    """For compatible.py, which needs a wide choice of values to accept or refuse."""
    if column.levels is not None:
        return plain_model(column)
    if np.sum(column.observed == column.groups[0]) > max(4, 0.15 * len(column.observed)):
        # Blurring would lose a value that many rows share, such as a zero.
        return Matching(column, donors=max(5, len(column.values) // 20), candidates=1)
    return Resampling(column, log=column.skewed)
