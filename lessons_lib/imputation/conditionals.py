"""A number given the rest of its row: normal draws, and matching (lesson 20).

Each model's ``fit`` draws new parameters in every chain, and returns a *sampler*. That takes an
array of chains and an array of gaps, and draws a value for each pair.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from lessons_lib._fast.blocks import sweep_stack
from lessons_lib._types import Array
from lessons_lib.imputation.chains import Regression, predict
from lessons_lib.imputation.columns import Column

Sampler = Callable[[Array, Array], Array]

# In standard units each of p slopes has a normal prior of variance PRIOR / p, so that together
# they could explain several times the column's variance. That is weak, but it allows a rare
# level, collinear predictors, and more predictors than rows.
PRIOR = 4.0
NEAR = 0.1  # a donor's prediction is within this many residual standard deviations
ALIKE = 0.5  # a smaller difference in proneness counts as none, so that many donors can serve


@dataclass
class Normal:
    """A linear regression with normal errors, for the column or for its logarithm."""

    column: Column
    log: bool = False
    variance: float = 1.0  # of the residuals, as last estimated

    @property
    def name(self) -> str:
        return type(self).__name__.lower() + ", log scale" * self.log

    def estimate(self, r: Regression) -> tuple[Array, Array, Array, Array]:
        """The coefficients, the inverse of X'X, the residual sum of squares and its df."""
        x = np.append(0, r.x)
        places = np.append(x, r.y[int(self.log)])
        ridge = (x > 0) * max(self.variance, 1e-6) * r.p / PRIOR
        G = r.products[:, places[:, None], places] + np.diag(np.append(ridge, 0))
        H = sweep_stack(G, range(len(x)))
        inverse, coef = -H[:, :-1, :-1], H[:, :-1, -1]
        rss = H[:, -1, -1] - coef**2 @ ridge
        df = r.fitted.sum() - len(x) + inverse.diagonal(axis1=1, axis2=2) @ ridge
        return coef, inverse, rss.clip(1e-12), df.clip(1)

    def parameters(self, r: Regression, rng: Generator) -> tuple[Array, Array]:
        """A posterior draw of a coefficient for each term of z, and of the residual sd."""
        coef, inverse, rss, df = self.estimate(r)
        self.variance = min(float(np.mean(rss / df)), 1.0)
        sd = np.sqrt(rss / rng.chisquare(df))
        noise = predict(np.linalg.cholesky(inverse), rng.standard_normal(coef.shape))
        drawn = np.zeros(r.products.shape[:2])
        drawn[:, np.append(0, r.x)] = coef + sd[:, None] * noise
        return drawn, sd

    def fit(self, r: Regression, rng: Generator) -> Sampler:
        coef, sd = self.parameters(r, rng)
        mean = predict(r.wanted, coef)

        def sampler(chain: Array, gap: Array) -> Array:
            score = mean[chain, gap] + sd[chain] * rng.standard_normal(chain.shape)
            return self.column.from_score(score, self.log)

        return sampler


@dataclass
class Matching(Normal):
    """Copy the value of a donor: a row with nearly the same prediction.

    A gap with no such donor takes one of the nearest quarter of the rows, and moves its value
    along the trend in that half of the table. So the imputations can go beyond the last donor.

    Rows with one prediction may still differ, if the true relation bends. So each gap draws
    several such candidates, and takes one that was about as prone to be missing as itself.
    """

    donors: int = 10  # on each side of the gap's own prediction
    candidates: int = 10

    def fit(self, r: Regression, rng: Generator) -> Sampler:
        coef, sd = self.parameters(r, rng)
        predicted, actual = predict(r.z, coef), r.z[:, :, r.y[int(self.log)]]
        wanted, n = predicted[:, self.column.gaps], r.fitted.sum()

        # A bootstrap sample of the donors carries our doubt about their distribution.
        pool = rng.choice(np.flatnonzero(r.fitted), (len(sd), n))
        place, trend = np.empty((2, *wanted.shape), int), np.empty((len(sd), 2))
        prone, (ranked, ranked_prone) = proneness(r, predicted), np.empty((2, *pool.shape))
        for c in range(len(sd)):
            pool[c] = pool[c].take(predicted[c].take(pool[c]).argsort())
            ranked[c], ranked_prone[c] = predicted[c].take(pool[c]), prone[c].take(pool[c])
            place[:, c] = ranked[c].searchsorted([wanted[c] - 1e-9, wanted[c] + 1e-9])
            for side, half in enumerate([slice(n // 2), slice(n // 2, n)]):
                u, doubt = ranked[c, half] - ranked[c, half].mean(), 4 * sd[c] ** 2
                values = actual[c].take(pool[c, half])
                trend[c, side] = (u @ values + doubt) / (u @ u + doubt)  # 1, if unsure
        # Rows with exactly the gap's prediction lie between its two places, and may be enough.
        reach = np.where(place[1] - place[0] < 2 * self.donors, self.donors, 0)
        window, quarter = np.array([place[0] - reach, place[1] + reach]), max(n // 4, min(n, 10))

        def sampler(chain: Array, gap: Array) -> Array:
            own, first = wanted[chain, gap], place[0, chain, gap]
            low, high = window[:, chain, gap]
            u = rng.random((self.candidates, *own.shape))
            rank = low + (u * (high - low)).astype(int)
            apart = abs(own - ranked.take(chain * n + rank, mode="clip"))
            near = (rank >= 0) & (rank < n) & (apart < NEAR * sd[chain])
            start = (first - quarter // 2).clip(0, n - quarter)
            rank = np.where(near, rank, start + rng.integers(quarter, size=u.shape))

            unlike = abs(ranked_prone.take(chain * n + rank) - prone[chain, self.column.gaps[gap]])
            best = (unlike / ALIKE).astype(int).argmin(axis=0), *np.indices(own.shape)
            donor, near = pool[chain, rank[best]], near[best]
            move = trend[chain, (2 * first > n).astype(int)] * (own - predicted[chain, donor])
            drawn = self.column.from_score(actual[chain, donor] + move * ~near, self.log)
            return np.where(near & self.column.seen[donor], self.column.values[donor], drawn)

        return sampler


def proneness(r: Regression, predicted: Array) -> Array:
    """Fisher's discriminant between gaps and donors, less the part that the prediction carries."""
    x, coef = np.append(0, r.x), np.zeros(r.products.shape[:2])
    G = r.products[:, x[:, None], x] + np.diag(x > 0)
    coef[:, x] = np.linalg.solve(G, r.wanted.mean(axis=1)[:, x, None])[:, :, 0]
    score, known = standardised(predict(r.z, coef)), standardised(predicted)
    return score - known * np.mean(known * score, axis=1, keepdims=True)


@dataclass
class Resampling(Normal):
    """Proposals for compatible.py: the prediction plus any row's residual.

    The most extreme residuals give way to an exponential tail, to reach values that no row has.
    """

    fits: int = 0  # the first few are normal, since the residuals still show the arbitrary start

    def fit(self, r: Regression, rng: Generator) -> Sampler:
        coef, sd = self.parameters(r, rng)
        mean, self.fits = predict(r.wanted, coef), self.fits + 1
        residuals = r.z[:, :, r.y[int(self.log)]] - predict(r.z, coef)
        if self.fits <= 4 or looks_normal(residuals):
            return super().fit(r, rng)
        n = residuals.shape[1]
        pool = standardised(np.take_along_axis(residuals, rng.integers(n, size=residuals.shape), 1))
        pool.sort()
        k, tail = int(n**0.5), np.zeros_like(pool)
        for end, start in [(slice(k), k), (slice(n - k, n), n - k - 1)]:
            tail[:, end] = (pool[:, end] - pool[:, [start]]).mean(axis=1, keepdims=True)
            pool[:, end] = pool[:, [start]]

        def sampler(chain: Array, gap: Array) -> Array:
            row = rng.integers(n, size=chain.shape)
            error = pool[chain, row] + tail[chain, row] * rng.standard_exponential(chain.shape)
            return self.column.from_score(mean[chain, gap] + sd[chain] * error, self.log)

        return sampler


def standardised(values: Array) -> Array:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / (centred.std(axis=-1, keepdims=True) + 1e-12)


def looks_normal(residuals: Array, tests: int = 1) -> bool:
    """Jarque and Bera's test of skewness and kurtosis, at about 1% over this many tests."""
    e = standardised(residuals)
    skewness, kurtosis = np.mean(e * e * e), np.mean(np.square(e * e)) - 3
    return e.shape[-1] * (skewness**2 / 6 + kurtosis**2 / 24) < 2 * np.log(100 * tests)
