"""Simulated studies with a known answer and values missing at random, for the coverage study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.random import Generator
from scipy import stats
from scipy.special import expit

CUTS = np.array([-1.5, -0.5, 0.3, 1.2])  # between the five answers to a question


def happens(log_odds: Any, rng: Generator) -> Any:
    return rng.random(len(log_odds)) < expit(log_odds)


def yes_no(flags: Any) -> Any:
    return np.where(flags, "yes", "no")


def confounder(rng: Generator, n: int) -> pd.DataFrame:
    smoker = rng.random(n) < 0.35
    treated = happens(1.5 * smoker - 0.5, rng)
    y = 0.5 * treated + 1.5 * smoker + rng.normal(size=n)
    data = pd.DataFrame({"smoker": yes_no(smoker), "treated": yes_no(treated), "y": y})
    return data.assign(smoker=data.smoker.mask(happens(0.8 * y + 0.5 * treated - 1.5, rng)))


def nominal(rng: Generator, n: int) -> pd.DataFrame:
    level = rng.choice(4, n, p=[0.4, 0.3, 0.2, 0.1])
    x = np.array([0, 0.6, -0.5, 0.3])[level] + rng.normal(size=n)
    y = happens(np.array([-0.5, 0.5, -1.2, 0])[level] + 0.7 * x, rng)
    data = pd.DataFrame({"group": np.array(list("abcd"))[level], "x": x, "y": yes_no(y)})
    return data.assign(**{j: data[j].mask(happens(1.2 * y - 1.6, rng)) for j in ["group", "x"]})


def skewed(rng: Generator, n: int) -> pd.DataFrame:
    age = rng.normal(size=n)
    lab = np.exp(0.6 * age + 0.8 * rng.normal(size=n))
    return pd.DataFrame({"age": age, "lab": np.where(happens(age - 0.5, rng), np.nan, lab)})


def skewed_predictor(rng: Generator, n: int) -> pd.DataFrame:
    x = rng.lognormal(0, 0.7, n)
    y = 0.5 * x + rng.normal(size=n)
    return pd.DataFrame({"x": np.where(happens(0.7 * y - 1.3, rng), np.nan, x), "y": y})


def skewed_logistic(rng: Generator, n: int) -> pd.DataFrame:
    age = rng.normal(size=n)
    level = np.argmax(np.outer(age, [-0.7, 0, 0.7]) + rng.gumbel(size=(n, 3)), axis=1)
    x = np.exp(0.6 * (0.5 * level + 0.4 * age + rng.normal(size=n)))
    y = happens(np.array([0, 1, -1])[level] + 0.8 * x + 0.3 * age - 1.3, rng)
    data = pd.DataFrame({"age": age, "group": np.array(list("abc"))[level], "x": x, "y": yes_no(y)})
    odds = {"group": 1.5 * y + 0.5 * age - 1.5, "x": 0.7 * age - y - 0.3}
    return data.assign(**{j: data[j].mask(happens(odds[j], rng)) for j in odds})


def skewed_proxy(rng: Generator, n: int) -> pd.DataFrame:
    age, male = rng.normal(size=n), rng.random(n) < 0.5
    lab = rng.gamma(1.5, np.exp(0.5 * age + 0.3 * male) / 1.5)
    proxy = np.sqrt(lab) * rng.lognormal(0, 0.5, n)
    data = pd.DataFrame({"age": age, "male": yes_no(male), "lab": lab, "proxy": proxy})
    odds = {"lab": 1.2 * age - 0.5, "proxy": -age - 1, "male": age - 1.5}
    return data.assign(**{j: data[j].mask(happens(odds[j], rng)) for j in odds})


def gamma_share(above: float) -> float:
    """The true share of `skewed_proxy`'s lab values above a threshold, by quadrature."""
    age, weights = np.polynomial.hermite_e.hermegauss(40)
    scale = np.exp(0.5 * age + [[0], [0.3]]) / 1.5
    return np.average(stats.gamma.sf(above, 1.5, scale=scale).mean(axis=0), weights=weights)


def no_donors(rng: Generator, n: int) -> pd.DataFrame:
    baseline = rng.normal(size=n)
    y = 0.7 * baseline + 0.7 * rng.normal(size=n)
    return pd.DataFrame({"baseline": baseline, "y": np.where(baseline > 0.5, np.nan, y)})


def no_donors_skewed(rng: Generator, n: int) -> pd.DataFrame:
    data = no_donors(rng, n)
    return data.assign(y=np.exp(0.8 * data.y))


def ratings(rng: Generator, n: int) -> pd.DataFrame:
    age = rng.normal(size=n)
    trait = 0.6 * age + 0.8 * rng.normal(size=n)
    answers = 1 + CUTS.searchsorted(0.8 * trait + 0.6 * rng.normal(size=(6, n)))
    items = {f"q{j}": np.where(happens(age - 1, rng), np.nan, answers[j]) for j in range(6)}
    return pd.DataFrame({"age": age, **items})


def quadratic(rng: Generator, n: int) -> pd.DataFrame:
    x = rng.normal(size=n)
    y = x + 0.5 * x**2 + rng.normal(size=n)
    return pd.DataFrame({"x": np.where(happens(0.6 * y - 1.2, rng), np.nan, x), "y": y})


def skewed_quadratic(rng: Generator, n: int) -> pd.DataFrame:
    x = rng.gamma(2, 0.7, n)
    y = 0.5 * x**2 - x + rng.normal(size=n)
    return pd.DataFrame({"x": np.where(happens(0.4 * y - 1, rng), np.nan, x), "y": y})


def interaction(rng: Generator, n: int) -> pd.DataFrame:
    z = rng.random(n) < 0.5
    x = 0.5 * z + rng.normal(size=n)
    y = happens(0.5 * x + 0.5 * z + x * z - 0.5, rng)
    data = pd.DataFrame({"x": x, "z": yes_no(z), "y": yes_no(y)})
    return data.assign(**{j: data[j].mask(happens(y - 1.7, rng)) for j in ["x", "z"]})


def linear(y: Any, *terms: Any) -> Any:
    return sm.OLS(np.asarray(y, float), np.column_stack([np.ones(len(y)), *terms])).fit()


def logistic(y: Any, *terms: Any) -> Any:
    return sm.Logit(np.asarray(y, float), np.column_stack([np.ones(len(y)), *terms])).fit(disp=0)


@dataclass(frozen=True)
class Design:
    """``targets`` gives each estimate's place among the coefficients, and its true value."""

    sample: Callable[[Generator, int], pd.DataFrame]
    rows: int
    analyse: Callable[[pd.DataFrame], Any]
    targets: dict[str, tuple[int, float]]
    model: str | None = None


DESIGNS = {
    "confounder": Design(
        confounder, 300, lambda d: linear(d.y, d.treated == "yes", d.smoker == "yes"),
        {"Treatment, with a binary confounder": (1, 0.5), "The confounder": (2, 1.5)},
    ),
    "nominal": Design(
        nominal, 400, lambda d: logistic(d.y == "yes", d.x, *(d.group == g for g in "bcd")),
        {"Log odds, continuous predictor": (1, 0.7), "Log odds, one of four groups": (2, 1.0)},
    ),
    "skewed": Design(
        skewed, 300, lambda d: linear(d.lab > 3),
        {"Share of a log-normal above 3": (0, stats.norm.sf(np.log(3)))},
    ),
    "skewed-predictor": Design(
        skewed_predictor, 300, lambda d: linear(d.y, d.x), {"Slope of a log-normal": (1, 0.5)}
    ),
    "skewed-logistic": Design(
        skewed_logistic, 800,
        lambda d: logistic(d.y == "yes", d.x, d.age, d.group == "b", d.group == "c"),
        {"Log odds, log-normal predictor": (1, 0.8)},
    ),
    "proxy-mean": Design(
        skewed_proxy, 600, lambda d: linear(d.lab),
        {"Mean of a gamma, beside a proxy": (0, np.exp(0.5**2 / 2) * (1 + np.exp(0.3)) / 2)},
    ),
    "proxy-share": Design(
        skewed_proxy, 600, lambda d: linear(d.lab > 2.5),
        {"Share of that gamma above 2.5": (0, gamma_share(2.5))},
    ),
    "no-donors": Design(no_donors, 300, lambda d: linear(d.y), {"Mean, with no donors": (0, 0)}),
    "no-donors-skewed": Design(
        no_donors_skewed, 300, lambda d: linear(d.y),
        {"Mean of a log-normal, with no donors": (0, np.exp(0.8**2 * 0.98 / 2))},
    ),
    "ratings": Design(
        ratings, 200, lambda d: linear(d.filter(like="q").to_numpy().sum(axis=1)),
        {"Mean sum of six ratings": (0, 6 * (1 + stats.norm.sf(CUTS).sum()))},
    ),
    "quadratic": Design(
        quadratic, 400, lambda d: linear(d.y, d.x, d.x**2),
        {"Square of a normal": (2, 0.5)}, "y ~ x + I(x**2)",
    ),
    "quadratic-skewed": Design(
        skewed_quadratic, 400, lambda d: linear(d.y, d.x, d.x**2),
        {"Square of a gamma": (2, 0.5)}, "y ~ x + I(x**2)",
    ),
    "interaction": Design(
        interaction, 500, lambda d: logistic(d.y == "yes", d.x, d.z == "yes", d.x * (d.z == "yes")),
        {"Log odds, interaction": (3, 1.0)}, "y ~ x * z",
    ),
}  # fmt: skip
