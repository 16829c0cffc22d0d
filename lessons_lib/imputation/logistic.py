"""A category given the rest of its row: logistic regression, with any number of levels (lesson 20).

The commonest level is the reference. The posterior of the coefficients is taken to be normal,
with the mode and the curvature that Newton's method finds.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_solve, cholesky, solve_triangular

from lessons_lib._types import Array
from lessons_lib.imputation.chains import Regression, predict
from lessons_lib.imputation.columns import Column
from lessons_lib.imputation.conditionals import Sampler

MAX_STEPS, LARGE = 200, 2_000_000
SHORT = 0.5  # in log odds


@dataclass
class Logistic:
    """Each level but the reference has its own regression for its log odds."""

    column: Column
    # The last modes for each number of predictors: where the next round, or batch, starts.
    starts: dict[int, Array] = field(default_factory=dict)
    prior = 20.0  # each of p slopes has a prior variance of this over p, so none can be infinite

    @property
    def name(self) -> str:
        return "logistic" if len(self.column.groups) == 2 else "multinomial"

    def layout(self, r: Regression) -> tuple[Array, Array, Array]:
        """Each level's indicator, and the places of the intercepts and of all free coefficients."""
        intercepts = r.z.shape[2] * np.arange(len(r.y))
        free = np.add.outer(intercepts, np.append(0, r.x)).ravel()
        return r.z.take(r.y, axis=2).mT, intercepts, free

    def log_odds(self, z: Array, coef: Array) -> Array:
        return coef.reshape(len(z), -1, z.shape[2]) @ z.mT

    def gradient(self, z: Array, errors: Array) -> Array:
        return (errors @ z).reshape(len(z), -1)

    def information(self, z: Array, p: Array) -> Array:
        """The upper triangle of minus one chain's second derivatives. Here z is terms by rows."""
        terms, later = len(z), (p[1:, None] * z).reshape(-1, z.shape[1])
        total = np.zeros((len(p) * terms, len(p) * terms))
        for chance, start in zip(p, range(0, len(total), terms), strict=True):
            own, root = slice(start, start + terms), z * np.sqrt(chance * (1 - chance))
            total[own, own] = root @ root.T
            if start < len(later):
                total[own, own.stop :] = (z * -chance) @ later[start:].T
        return total

    def chances(self, z: Array, coef: Array) -> Array:
        """The probability of each level but the reference: chains by levels by rows."""
        odds = self.log_odds(z, coef)
        np.exp(odds.clip(-300, 300, out=odds), out=odds)
        odds /= 1 + odds.sum(axis=1, keepdims=True)
        return odds

    def parameters(self, r: Regression, rng: Generator) -> Array:
        """A posterior draw of the coefficients in each chain."""
        y, intercepts, free = self.layout(r)
        y, is_slope = y * r.fitted, ~np.isin(free, intercepts)
        if cold := r.p not in self.starts:
            counts, start = y[0].sum(axis=1), np.zeros_like(self.gradient(r.z[:1], y[:1]))
            start[:, intercepts] = np.log(counts / (r.fitted.sum() - counts.sum()))
            self.starts[r.p] = start
        waiting, moved = np.arange(len(y)), np.inf
        modes = self.starts[r.p] = self.starts[r.p].take(waiting, axis=0, mode="wrap")
        p, foreseen = np.empty(y.shape), np.empty(len(y))
        errors, noise, last = np.zeros((3, *modes.shape))
        stride, rise = np.ones((2, len(y)))

        def in_blocks(chains: Array) -> list:
            """Every chain at once if the table is small. Otherwise one by one, to save memory."""
            if r.z.size + 8 * y.size > LARGE:  # about eight arrays of y's size are made
                return [slice(c, c + 1) for c in chains]
            return [chains if len(chains) < len(y) else slice(None)]  # a slice copies nothing

        for _ in range(MAX_STEPS):
            for own in in_blocks(waiting):
                p[own] = self.chances(r.z[own], modes[own]) * r.fitted
                errors[own] = self.gradient(r.z[own], y[own] - p[own])
            these = np.ix_(waiting, free)
            mode = modes[these]
            # The prior widens for a slope that the data show to be large.
            precision = is_slope / (self.prior / max(r.p, 1) + mode[0] ** 2) + 1e-4
            gradient = errors[these] - precision * mode
            # The chains differ only in their gaps, so one chain's curvature serves for all, and
            # from a former mode it goes on serving while the steps are short.
            if cold or moved > SHORT:
                z = r.z[waiting[0]].T[np.append(0, r.x)]
                curvature, prior, moved = self.information(z, p[waiting[0]]), precision, 0
                root = cholesky(curvature + np.diag(prior), check_finite=False)
            step = cho_solve((root, False), gradient.T, check_finite=False).T
            length = abs(step).max(axis=1)
            # With few rows the steps overshoot, and would never settle. So take only the share
            # that would have been best last time, to judge by the slope at that step's two ends.
            fell = 1 - np.vecdot(last[these], gradient) / rise[waiting]
            stride[waiting] = np.minimum(stride[waiting] / fell.clip(0.5), 1)
            last[these] = step * (stride[waiting] / np.maximum(length / 2, 1))[:, None]
            rise[waiting] = np.vecdot(last[these], gradient)
            modes[these] += last[these]
            normal = rng.standard_normal(step.T.shape)
            noise[these] = e = solve_triangular(root, normal, check_finite=False).T
            foreseen[waiting] = ((normal**2).sum(axis=0) - e**2 @ prior) / 2
            moved += length.max()
            # A step leaves an error of about its length times itself. Stop at 0.1 standard errors.
            waiting = waiting[length**2 * np.vecdot(step, gradient) > 0.01 * len(free)]
            if not len(waiting):
                break
        for own in in_blocks(np.arange(len(y))):
            noise[own] = self.tamed(r.z[own], noise[own], p[own], foreseen[own], intercepts)
        return modes + noise

    def tamed(self, z: Array, noise: Array, p: Array, foreseen: Array, intercepts: Array) -> Array:
        """Mend the two faults of normal noise, which would both make the unlikely common."""
        # Beside a perfect predictor, the log-likelihood falls much faster than its curvature
        # foresees. Shrink the noise until the two agree.
        change = self.log_odds(z, noise).clip(-30, 30)
        average = (p * change).sum(axis=1, keepdims=True)
        fall = np.log1p((p * np.expm1(change)).sum(axis=1)).sum(axis=1) - average.sum(axis=(1, 2))
        shrink = np.sqrt((foreseen + 1) / np.maximum(fall, foreseen + 1))[:, None]
        # Noise in a rare level's slopes raises its expected count, since exp is convex. Lower its
        # intercept until the count is what a straight line would give.
        count, gain = p.sum(axis=2), p * np.expm1(shrink[:, None] * change)
        straight = count + shrink * np.vecdot(p, change - average)
        curved = ((p + gain) / (1 + gain.sum(axis=1, keepdims=True))).sum(axis=2)
        noise = shrink * noise
        noise[:, intercepts] += np.log(np.maximum(straight, count / 4) / curved)
        return noise

    def fit(self, r: Regression, rng: Generator) -> Sampler:
        cumulative = self.chances(r.wanted, self.parameters(r, rng)).cumsum(axis=1)
        levels = np.roll(self.column.groups, -1)  # the reference has the probability that is left

        def sampler(chain: Array, gap: Array) -> Array:
            return levels[(cumulative[chain, :, gap] < rng.random((*chain.shape, 1))).sum(axis=-1)]

        return sampler


class Ordinal(Logistic):
    """The levels share one set of slopes, times their distance from the reference.

    This is the adjacent-category model. Its coefficients are the intercepts, then one per term.
    """

    name = "ordinal"
    prior = 4.0

    @property
    def distance(self) -> Array:
        scores = self.column.terms(self.column.groups)[:, :1]
        return scores[1:] - scores[0]

    def layout(self, r: Regression) -> tuple[Array, Array, Array]:
        scores = self.column.terms(self.column.groups[1:])[:, :1]
        intercepts = np.arange(len(scores))
        free = np.append(intercepts, len(scores) + r.x)
        return r.z[:, None, :, r.y[0]] == scores, intercepts, free

    def log_odds(self, z: Array, coef: Array) -> Array:
        intercepts, slopes = np.split(coef, [-z.shape[2]], axis=1)
        return intercepts[:, :, None] + self.distance * predict(z, slopes)[:, None]

    def gradient(self, z: Array, errors: Array) -> Array:
        return np.hstack([errors.sum(axis=2), (self.distance.T @ errors @ z)[:, 0]])

    def information(self, z: Array, p: Array) -> Array:
        x, mean, square = z[1:].T, self.distance.T @ p, self.distance.T**2 @ p
        border = (p * (self.distance - mean)) @ x
        corner = x.T * (square - mean**2) @ x
        return np.block([[np.diag(p.sum(axis=1)) - p @ p.T, border], [border.T, corner]])
