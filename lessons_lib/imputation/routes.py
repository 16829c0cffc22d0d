"""Values for the gaps of one group of rows: by the joint normal model, chained, or compatible."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from lessons_lib._inputs.errors import DataError, listed
from lessons_lib._inputs.frames import EPS
from lessons_lib._inputs.indicators import with_indicators
from lessons_lib._inputs.limits import check_size
from lessons_lib._inputs.seeds import stream
from lessons_lib._inputs.tables import CheckedTable, as_table
from lessons_lib._progress import progress
from lessons_lib._types import Array
from lessons_lib.imputation.chained import chained_equations
from lessons_lib.imputation.chains import Chains
from lessons_lib.imputation.choosing import choose_models, proposal_model
from lessons_lib.imputation.columns import Column
from lessons_lib.imputation.compatible import compatible_rounds
from lessons_lib.imputation.conditionals import Matching
from lessons_lib.imputation.convergence import MIN_CHAINS, run
from lessons_lib.imputation.formulas import Analysis
from lessons_lib.imputation.identifying import (
    allow_for_blind_spots,
    refuse_exact_relations,
    refuse_impossible_models,
)
from lessons_lib.imputation.joint import joint_draws
from lessons_lib.imputation.ordering import (
    behind_their_leaders,
    fewest_gaps_first,
    followers,
    is_staircase,
)
from lessons_lib.imputation.outcome import Outcome
from lessons_lib.normal.maximum import find_maximum

CHAINED_ROUNDS, COMPATIBLE_ROUNDS = 6, 20  # the fewest from which convergence is judged
ROOMY = 2**23  # the numbers that all the chains may hold at once


@dataclass
class Filling:
    """By the label of each incomplete column: its values, copies by gaps, and its model's name."""

    route: str
    values: dict[Hashable, Array] = field(default_factory=dict)
    models: dict[Hashable, str] = field(default_factory=dict)
    traces: dict[Hashable, Array] = field(default_factory=dict)  # rounds by summaries by chains
    doubts: Sequence[str] = ()


def as_asked(frame: pd.DataFrame, m: int, rng: Generator, method: str) -> Filling:
    """The joint normal model for every column, whatever it holds, with or without matching."""
    table = as_table(with_indicators(frame, frame.columns))
    found = find_maximum(table)
    drawn = joint_draws(found, m, stream(rng, table.values), method == "pmm")
    values = {table.labels[j]: v for j, v in drawn.items() if table.labels[j] in frame.columns}
    models = dict.fromkeys(values, "normal" if method == "normal" else "matching")
    return Filling("the joint normal model", values, models, doubts=found.notes)


def as_suits(
    columns: Sequence[Column], m: int, rng: Generator, analysis: Analysis | None
) -> Filling:
    """A model for each column. Within a group, a column may have only one value to take."""
    if empty := [c.label for c in columns if not len(c.observed)]:
        raise DataError(f"There are no observed values in {listed(empty)}.")
    constant = [c for c in columns if np.ptp(c.observed) == 0]
    varying = [c for c in columns if c not in constant]
    rng = stream(rng, _as_table(columns)) if columns else rng
    filling = Filling("no model")
    if any(len(c.gaps) for c in varying):
        varying, doubts = allow_for_blind_spots(varying)
        terms = _count_terms(varying)
        refuse_impossible_models(varying, terms)
        check_size(m * terms * len(varying[0].values) / 2, "The chains", "Ask for fewer copies.")
        if analysis is None:
            filling = _chained(varying, m, rng)
        else:
            batch = partial(_compatible, varying, constant, analysis, rng)
            filling = _in_batches(batch, varying, m)
        filling.doubts = doubts
    for c in constant:
        if len(c.gaps):
            filling.values[c.label] = np.full((m, len(c.gaps)), c.observed[0])
            filling.models[c.label] = "its only value"
    return filling


def _chained(columns: Sequence[Column], m: int, rng: Generator) -> Filling:
    leaders = {}
    if not (staircase := is_staircase(columns)):
        leaders = followers(columns)
        refuse_exact_relations([c for j, c in enumerate(columns) if j not in leaders])
    columns, order = behind_their_leaders(columns, leaders)
    models = choose_models(columns, order, staircase)
    names = {columns[j].label: model.name for j, model in models.items()}
    if set(names.values()) == {"normal"} and (values := _joint(columns, m, rng)):
        return Filling("the joint normal model", values, names)
    matched = [j for j, model in models.items() if isinstance(model, Matching)]

    def batch(m: int) -> Filling:
        chains = Chains(columns, m) if staircase else Chains(columns, max(m, MIN_CHAINS), matched)
        visits = progress(chained_equations(chains, models, rng), "Columns imputed")
        trace = run(chains, visits, 1 if staircase else CHAINED_ROUNDS)
        return _from_chains("chained equations", chains, m, names, trace)

    return _in_batches(batch, columns, m)


def _count_terms(columns: Sequence[Column]) -> int:
    return 1 + sum(c.terms(c.observed[:1]).size for c in columns)


def _in_batches(batch: Callable[[int], Filling], columns: Sequence[Column], m: int) -> Filling:
    """A large table's chains run a few at a time, to save memory."""
    size = m if m * len(columns[0].values) * _count_terms(columns) <= ROOMY else MIN_CHAINS
    parts = [batch(min(size, m - done)) for done in range(0, m, size)]
    values = {j: np.concatenate([part.values[j] for part in parts]) for j in parts[0].values}
    rounds = max(len(trace) for part in parts for trace in part.traces.values())

    def padded(trace: Array) -> Array:  # each batch stops as soon as it has settled
        return np.pad(trace, [(0, rounds - len(trace)), (0, 0), (0, 0)], constant_values=np.nan)

    traces = {j: np.dstack([padded(part.traces[j]) for part in parts]) for j in values}
    return replace(parts[0], values=values, traces=traces)


def _as_table(columns: Sequence[Column]) -> Array:
    """The columns as the joint model takes them, with an indicator for each later level."""
    rows = []
    for c in columns:
        many = c.grouped and len(c.groups) > 2
        rows += (
            [*np.where(c.seen, c.values == np.sort(c.groups)[1:, None], np.nan)]
            if many
            else [c.values]
        )
    return np.array(rows).T


def _joint(columns: Sequence[Column], m: int, rng: Generator) -> dict[Hashable, Array] | None:
    """Normal conditionals are the joint normal model, which is quicker if the rows can bear it."""
    values = _as_table(columns)
    (n, p), seen = values.shape, (~np.isnan(values)).astype(float)
    if seen.all(axis=1).sum() < p + 2 and (seen.T @ seen).min() < 5 * p:
        return None
    try:
        found = find_maximum(
            CheckedTable(values, pd.RangeIndex(p), pd.RangeIndex(n), np.full(p, EPS))
        )
        drawn = joint_draws(found, m, rng, matching=False)
    except DataError:  # such as a rare level, or collinear predictors, which chains can take
        return None
    incomplete = [c for c in columns if len(c.gaps)]
    return {c.label: c.possible(v) for c, v in zip(incomplete, drawn.values(), strict=True)}


def _compatible(
    columns: Sequence[Column],
    constant: Sequence[Column],
    analysis: Analysis,
    rng: Generator,
    m: int,
) -> Filling:
    refuse_exact_relations(columns)
    place = {c.label: j for j, c in enumerate(columns)}
    fixed = [c for c in constant if c.label in analysis.predictors]
    named = [place[label] for label in analysis.predictors if label in place]
    if analysis.outcome not in place or not named:
        raise DataError(f"The outcome of {analysis.formula!r}, or every predictor, is constant.")
    chains, y = Chains(columns, max(m, MIN_CHAINS)), place[analysis.outcome]
    for j in fewest_gaps_first(columns):
        chains.fill(j, rng.choice(columns[j].observed, chains.imputed[j].shape))

    def terms(values: Sequence[Array]) -> Array:
        same = [np.full(len(values[0]), c.observed[0]) for c in fixed]
        return analysis.terms([*(columns[k] for k in named), *fixed], [*values, *same])

    outcome = Outcome(chains, y, named, terms)
    models = {j: proposal_model(columns[j]) for j in fewest_gaps_first(columns) if j != y}
    names = {columns[j].label: f"{model.name}, accepted or refused" for j, model in models.items()}
    if len(columns[y].gaps):
        names[analysis.outcome] = f"{outcome.model.name}, by the formula"
    visits = progress(compatible_rounds(chains, outcome, models, rng), "Columns imputed")
    trace = run(chains, visits, COMPATIBLE_ROUNDS, outcome.slopes)
    return _from_chains(f"draws compatible with {analysis.formula}", chains, m, names, trace)


def _from_chains(route: str, chains: Chains, m: int, names: dict, trace: Array) -> Filling:
    values = {c.label: v[:m] for c, v in zip(chains.columns, chains.imputed, strict=True) if v.size}
    return Filling(route, values, names, dict(zip(values, trace.swapaxes(0, 1), strict=True)))
