"""The draws have the distributions that theory, or statsmodels, says they should."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import lessons_lib as ll
from benchmarks.cases import mixed
from benchmarks.designs import DESIGNS
from lessons_lib.imputation import convergence
from lessons_lib.imputation.chains import Chains
from lessons_lib.imputation.compatible import propose_and_accept
from lessons_lib.imputation.conditionals import Normal
from lessons_lib.imputation.kinds import read_columns
from lessons_lib.imputation.logistic import Logistic, Ordinal
from tests.oracles import fault


def last_on_the_rest(data, m):
    columns = read_columns(data)
    return columns[-1], Chains(columns, m).regression(len(columns) - 1, range(len(columns)))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def levels(rng):
    x = rng.normal(size=600)
    y = np.searchsorted([0, 1], x + rng.logistic(size=600))
    return pd.DataFrame({"x": (x - x.mean()) / x.std(), "y": y})


def assert_same_posterior(draws, centre, se):
    assert (abs(draws.mean(axis=0) - centre) < 0.2 * se).all()
    assert_allclose(draws.std(axis=0), se, rtol=0.1)


def test_normal_draws_have_the_least_squares_posterior(rng):
    data = pd.DataFrame(stats.zscore(rng.normal(size=(300, 3)).cumsum(axis=1)))
    column, r = last_on_the_rest(data, 1000)
    ols = sm.OLS(data[2], sm.add_constant(data[[0, 1]])).fit()
    draws, sd = Normal(column).parameters(r, rng)
    assert_same_posterior(draws[:, :3], ols.params, ols.bse)
    assert np.mean(sd**2) == pytest.approx(ols.scale, rel=0.02)


def test_multinomial_draws_have_the_likelihoods_centre_and_spread(levels, rng):
    column, r = last_on_the_rest(levels.astype({"y": "category"}), 1000)
    renumbered = column.groups.argsort()[levels.y]
    fit = sm.MNLogit(renumbered, sm.add_constant(levels.x.to_numpy())).fit(disp=0)
    draws = Logistic(column).parameters(r, rng).reshape(1000, 2, -1)[:, :, :2]
    assert_same_posterior(draws, fit.params.T, fit.bse.T)


def test_the_ordinal_slope_maximises_the_adjacent_category_likelihood(levels, rng):
    def minus_loglik(theta):
        eta = np.append(0, theta[:2]) + theta[2] * np.outer(levels.x, range(3)) / levels.y.std(
            ddof=0
        )
        return -special.log_softmax(eta, axis=1)[range(600), levels.y].sum()

    best = optimize.minimize(minus_loglik, np.zeros(3))
    hessian = sm.tools.numdiff.approx_hess(best.x, minus_loglik)
    column, r = last_on_the_rest(levels, 1000)
    slopes = Ordinal(column).parameters(r, rng)[:, 3]
    assert_same_posterior(slopes, best.x[2], np.sqrt(np.linalg.inv(hessian)[2, 2]))


def test_newtons_method_settles_with_hardly_more_rows_than_coefficients(monkeypatch):
    # Steps that overshoot go round in a cycle, and the result depends on where they are cut off.
    data = mixed(40, 20)
    patient = ll.impute(data, rng=0).stacked()
    monkeypatch.setattr("lessons_lib.imputation.logistic.MAX_STEPS", 25)
    pd.testing.assert_frame_equal(ll.impute(data, rng=0).stacked(), patient)


def test_the_cross_products_follow_every_filling(rng):
    columns = read_columns(fault("clinics"))
    chains = Chains(columns, 3)
    for j in [1, 2, 3, 1]:
        chains.fill(j, rng.choice(columns[j].observed, chains.imputed[j].shape))
    assert_allclose(chains.products, chains.z.mT @ chains.z, atol=1e-9)


@pytest.mark.parametrize("ceiling", [0, 30])  # at 30, every proposal is refused
def test_propose_and_accept_draws_from_the_product_of_its_factors(ceiling, rng):
    drawn = np.zeros((20, 50))
    for _ in range(5):
        drawn = propose_and_accept(
            drawn,
            lambda chain, gap: rng.standard_normal(chain.shape),
            lambda chain, gap, x: -0.5 * (2 - x) ** 2 - ceiling,
            rng,
        )
    assert stats.kstest(drawn.ravel(), stats.norm(1, 0.5**0.5).cdf).pvalue > 1e-3


@pytest.mark.parametrize("name", DESIGNS)
def test_a_large_sample_of_each_design_gives_the_true_value(name):
    design = DESIGNS[name]
    data = design.sample(np.random.default_rng(0), 3000)
    pooled = ll.pool([design.analyse(c) for c in ll.impute(data, 10, rng=0, model=design.model)])
    for j, truth in design.targets.values():
        assert abs(pooled.params.iloc[j] - truth) < 3 * pooled.bse.iloc[j]


def test_matching_keeps_a_skewed_predictors_tie_to_a_yes_no_outcome(rng):
    # By the prediction alone, donors of either outcome serve, and the slope falls below 0.7.
    design = DESIGNS["skewed-logistic"]
    copies = ll.impute(design.sample(rng, 30_000), 3, rng=0)
    slopes = [design.analyse(copy).params[1] for copy in copies]
    assert np.mean(slopes) == pytest.approx(0.8, abs=0.07)  # three standard errors


def test_a_model_may_have_groups_gaps_in_its_outcome_and_other_columns(rng):
    x, g = rng.lognormal(0, 0.5, 1500), rng.choice(list("abc"), 1500)
    y = np.log(x) * np.where(g == "b", 3, 1) + rng.normal(0, 0.5, 1500)
    data = pd.DataFrame({"x": x, "g": g, "y": y, "proxy": x + rng.normal(size=1500)})
    formula = "y ~ np.log(x) * g"
    copies = ll.impute(data.mask(rng.random(data.shape) < 0.2), 10, rng=0, model=formula)
    pooled = ll.pool([smf.ols(formula, copy).fit() for copy in copies])
    assert (abs(pooled.params - smf.ols(formula, data).fit().params) < 3 * pooled.bse).all()
    assert pooled.bse["np.log(x):g[T.b]"] < 0.12


def test_one_far_outcome_does_not_hold_the_curve_still(rng):
    x = np.append(10, rng.gamma(2, 0.7, 399))
    data = pd.DataFrame({"x": x, "y": 0.5 * x**2 - x + rng.normal(size=400)})
    data.loc[(data.y > 6) | (rng.random(400) < 0.2), "x"] = np.nan
    copies = ll.impute(data, rng=0, model="y ~ x + I(x**2)")
    assert copies.rounds < 150
    assert np.median([copy.x[0] for copy in copies]) == pytest.approx(10, abs=1)


def test_a_spline_may_be_followed_beyond_the_observed_values(rng):
    x = rng.normal(size=400)
    data = pd.DataFrame({"x": x, "y": x + np.sin(x) + rng.normal(0, 0.3, 400)})
    data.loc[:150, "x"] = np.nan
    copy = ll.impute(data, 2, rng=0, model="y ~ bs(x, df=5)")[0][:151]
    assert (copy.y - copy.x - np.sin(copy.x)).std() == pytest.approx(0.3, rel=0.2)


def test_a_staircase_takes_one_round_and_uses_every_earlier_column(rng):
    x = rng.normal(size=1000)
    b = x + rng.logistic(size=1000) > 0
    data = pd.DataFrame({"x": x, "b": b * 1.0, "y": 2 * b + rng.normal(size=1000)})
    data.loc[700:, "b"] = data.loc[500:, "y"] = np.nan
    copies = ll.impute(data, rng=0)
    late = pd.concat([copy[700:] for copy in copies])
    assert copies.rounds == 1 and np.polyfit(late.b, late.y, 1)[0] == pytest.approx(2, abs=0.25)


def test_a_perfect_predictor_is_seldom_contradicted_in_any_copy(rng):
    male = rng.random(200) < 0.5
    pregnant = ~male & (rng.random(200) < 0.5)
    data = pd.DataFrame({"male": male, "age": rng.normal(size=200), "pregnant": pregnant * 1.0})
    data.loc[100:, "pregnant"] = np.nan
    wrong = [copy.pregnant[100:][male[100:]].mean() for copy in ll.impute(data, 100, rng=0)]
    assert np.mean(wrong) < 0.03 and max(wrong) < 0.25


def test_a_rare_level_stays_rare(rng):
    data = pd.DataFrame(rng.normal(size=(600, 10))).assign(g=rng.choice(list("abc"), 600))
    data.loc[:2, "g"], data.loc[300:, "g"] = "rare", None
    share = np.mean([copy.g[300:] == "rare" for copy in ll.impute(data, 100, rng=0)])
    assert 0.004 < share < 0.02  # it is 0.01 of those observed


def test_forty_levels(rng):
    site = rng.integers(40, size=800)
    data = pd.DataFrame({"site": pd.Categorical(site), "y": site + rng.normal(0, 2, 800)})
    data.loc[600:, "site"] = data.loc[:50, "y"] = np.nan
    copy = ll.impute(data, 2, rng=0)[0][600:]
    assert (copy.y - copy.site.astype(int)).std() < 3  # it is 2 in truth, and 16 by chance


def autoregression(rng, rounds, memory, start=0.0):
    trace = [start + rng.standard_normal((100, 20))]
    for _ in range(rounds - 1):
        trace.append(memory * trace[-1] + np.sqrt(1 - memory**2) * rng.standard_normal((100, 20)))
    return np.array(trace)


@pytest.mark.parametrize(
    ("rounds", "memory", "start", "share"),
    [(6, 0, 0, 0), (6, 0.9, 0, 1), (6, 0.4, 50, 1), (150, 0.9, 50, 0), (30, 0.99, 0, 1)],
)
def test_memory_and_drift_are_both_seen(rounds, memory, start, share, rng):
    flagged = convergence.unsettled(autoregression(rng, rounds, memory, start), 0)
    assert flagged.mean() == pytest.approx(share, abs=0.15)


def test_a_chain_that_has_not_settled_gives_no_result(rng, monkeypatch):
    a, b = rng.exponential(size=(2, 300))
    data = pd.DataFrame({"a": a, "b": b, "near": a + rng.normal(0, 1e-3, 300)})
    data.loc[:99, "a"] = data.loc[1:100, "near"] = data.loc[290:, "b"] = np.nan
    monkeypatch.setattr(convergence, "MAX_ROUNDS", 30)
    with pytest.raises(ll.DataError, match="'a'.* and 'near' have not settled"):
        ll.impute(data, rng=0)


def test_mi_fills_an_incomplete_group_as_impute_does():
    data = fault("clinics")[["age", "smoker", "crp", "sbp"]]
    data["smoker"] = data.smoker.map({0: "no", 1: "yes"})
    fits = [smf.ols("sbp ~ age + smoker + crp", c).fit() for c in ll.impute(data, 5, rng=1)]
    result = ll.regress(data, "sbp", ["age", "smoker", "crp"], "mi", m=5, rng=1)
    assert_allclose(result.table, ll.pool(fits).table.iloc[[0, 2, 1, 3]], rtol=1e-7)
    with pytest.raises(ll.DataError, match='method="mi"'):
        ll.regress(data, "sbp", ["age", "smoker"])


@pytest.mark.parametrize("model", [None, "bili ~ copper + hepato"])
def test_chains_run_in_batches_give_distinct_copies_and_the_same_answer(monkeypatch, model):
    liver = ll.datasets.pbc(signs=True)[["bili", "copper", "hepato", "chol"]]

    def slope():
        copies = ll.impute(liver, m=25, rng=1, model=model)
        assert len({tuple(copy.copper) for copy in copies}) == 25
        return ll.pool([ll.regress(copy, "bili", ["copper", "hepato"], "cc") for copy in copies])

    together = slope()
    monkeypatch.setattr("lessons_lib.imputation.routes.ROOMY", 0)
    # Each has a Monte Carlo error of about 0.13 standard errors.
    assert ((slope().params - together.params).abs() < 0.6 * together.bse).all()


def test_the_trace_of_chains_run_in_batches_ends_at_every_copy(monkeypatch):
    liver = ll.datasets.pbc(signs=True)[["bili", "copper", "hepato", "chol"]]
    lengths = iter([6, 9, 7])
    monkeypatch.setattr("lessons_lib.imputation.routes.ROOMY", 0)
    monkeypatch.setattr(
        "lessons_lib.imputation.routes.run",
        lambda chains, visits, _: convergence.run(chains, visits, next(lengths)),
    )
    copies = ll.impute(liver, m=30, rng=1)
    chains = copies.trace["mean"].xs("chol").groupby("chain")
    assert_allclose(chains.last(), [copy.chol[liver.chol.isna()].mean() for copy in copies])
    assert copies.rounds == chains.size().max() > chains.size().min()
    *lines, mean = copies.plot_trace("chol").axes[0].lines
    assert len(lines) == 30 and np.isfinite(mean.get_ydata()).all()
