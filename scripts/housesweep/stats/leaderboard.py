"""Scoring every cell on its held-out prices, and finding which differences are real."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.studies import Cell
from housesweep.learning.fit_file import FitFile
from housesweep.stats.bootstrap import Bootstrap, Estimate, pooled_blocks
from housesweep.stats.findings import AxisEffect, Findings, InStudy, Row
from housesweep.stats.metrics import METRICS, RANKINGS

Key = tuple[str, str]


@dataclass(frozen=True)
class Scored:
    """What is kept of one column of a fit, so that only one fit is in memory at a time."""

    scores: dict[str, float]
    by_fold: dict[str, list[float]]
    # For each metric that ranks, the losses summed by block.
    totals: dict[str, Floats]
    fingerprint: bytes


def compare(
    cells: list[Cell],
    read_fit: Callable[[str], FitFile],
    held_out: pd.DataFrame,
    seed: int,
    metric: str = "mae",
) -> Findings:
    """`held_out` has the `fold`, `sale`, `block` and `price` of each row that the fits priced."""
    blocks = pooled_blocks(held_out["block"].to_numpy(), seed)
    bootstrap, sales = Bootstrap(blocks, seed), held_out.assign(block=blocks)
    metrics = list(dict.fromkeys(["mae", metric, *(cell.metric for cell in cells)]))
    scored = _score_all(cells, read_fit, sales.drop_duplicates("sale").set_index("sale"), metrics)

    keys = sorted({(cell.fit, cell.column) for cell in cells})
    totals = {name: np.array([scored[key].totals[name] for key in keys]) for name in metrics}
    ends = {
        name: RANKINGS[name].from_mean(np.array(bootstrap.intervals(totals[name])))
        for name in metrics
    }
    intervals = {
        key: {name: tuple(ends[name][:, at]) for name in metrics} for at, key in enumerate(keys)
    }
    tied = dict(zip(keys, bootstrap.tied_with_best(totals[metric]), strict=True))

    rows: list[Row] = []
    effects: list[AxisEffect] = []
    for study in dict.fromkeys(cell.study for cell in cells):
        own = [cell for cell in cells if cell.study == study]
        repeats = [
            [scored[fit, cell.column] for fit in (cell.fit, *cell.further_fits)] for cell in own
        ]
        for cell, (in_study, is_tied) in zip(own, _in_study(own, repeats, bootstrap), strict=True):
            key = cell.fit, cell.column
            # What is clearly worse than another row of its study cannot be the best of all.
            tied[key] &= is_tied or cell.metric != metric
            known = {"scores": scored[key].scores, "by_fold": scored[key].by_fold}
            ties = {"tied_with_best": True, "tied_in_study": is_tied}
            rows.append(
                Row(**asdict(cell), **known, **ties, intervals=intervals[key], in_study=in_study)
            )
        effects += _axis_effects(own, repeats, bootstrap)
    best = keys[bootstrap.means(totals[metric]).argmin()]
    for row in rows:
        row.tied_with_best = bool(tied[row.fit, row.column]) or (row.fit, row.column) == best

    winner = np.array(astuple(bootstrap.winner_error(totals[metric])))
    return Findings(
        rows=rows,
        axis_effects=effects,
        metric=metric,
        winner_mae=bootstrap.winner_error(totals[metric], totals["mae"]),
        winner_score=Estimate(*RANKINGS[metric].from_mean(np.maximum(winner, 0)).tolist()),
        houses=held_out["sale"].nunique(),
        blocks=held_out["block"].nunique(),
        comparisons=len(keys),
    )


def _score_all(
    cells: list[Cell], read_fit: Callable[[str], FitFile], sales: pd.DataFrame, metrics: list[str]
) -> dict[Key, Scored]:
    columns_of: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        for name in (cell.fit, *cell.further_fits):
            columns_of[name].add(cell.column)
    scored = {}
    for name, columns in columns_of.items():
        fit = read_fit(name)
        own, folds = (
            sales.loc[fit.prices["sale"]],
            list(fit.prices.groupby("fold").indices.values()),
        )
        prices, blocks = own["price"].to_numpy(), own["block"].to_numpy()
        for column in columns:
            estimates, measures = fit.prices[column].to_numpy(), fit.measures[column]
            by_fold = {
                metric: [float(METRICS[metric](prices[fold], estimates[fold])) for fold in folds]
                for metric in dict.fromkeys(["mae", "rmsle", *metrics])
            }
            measured = {key: [fold[key] for fold in measures] for key in measures[0]}
            scores = {key: float(metric(prices, estimates)) for key, metric in METRICS.items()}
            scores |= {key: float(np.mean(values)) for key, values in measured.items()}
            scores["clipped"] = sum(measured.get("clipped", []))
            totals = {m: RANKINGS[m].totals(blocks, prices, estimates) for m in metrics}
            fingerprint = hashlib.sha256(estimates.tobytes()).digest()
            scored[name, column] = Scored(scores, by_fold | measured, totals, fingerprint)
    return scored


def _study_totals(cells: list[Cell], repeats: list[list[Scored]]) -> Floats:
    totals = np.array([[one.totals[cells[0].metric] for one in own] for own in repeats])
    return np.asarray(totals.mean(axis=1))


def _in_study(
    cells: list[Cell], repeats: list[list[Scored]], bootstrap: Bootstrap
) -> list[tuple[InStudy, bool]]:
    metric, totals = cells[0].metric, _study_totals(cells, repeats)
    errors = RANKINGS[metric].from_mean(
        np.array([bootstrap.means(totals), *bootstrap.intervals(totals)])
    )
    found = []
    for (error, low, high), own in zip(errors.T, repeats, strict=True):
        measures = {key: [v for one in own for v in one.by_fold[key]] for key in own[0].by_fold}
        ends = {"error": error, "low": low, "high": high}
        found.append(InStudy(**ends, by_fold=measures[metric], measures=measures))
    return list(zip(found, bootstrap.tied_with_best(totals).tolist(), strict=True))


def _axis_effects(
    cells: list[Cell], repeats: list[list[Scored]], bootstrap: Bootstrap
) -> list[AxisEffect]:
    """Average over the other axes, then ask whether any value of this one beats another."""
    effects, totals = [], _study_totals(cells, repeats)
    for axis in cells[0].axes:
        values = np.array([_text(cell.axes[axis]) for cell in cells])
        levels = list(dict.fromkeys(values))
        by_level = np.array([totals[values == level].mean(axis=0) for level in levels])
        errors = RANKINGS[cells[0].metric].from_mean(bootstrap.means(by_level))
        alike: dict[str, list[bytes]] = defaultdict(list)
        for cell, own in zip(cells, repeats, strict=True):
            alike[_text(cell.axes | {axis: None})].append(own[0].fingerprint)
        varied = [set(prints) for prints in alike.values() if len(prints) > 1]
        effects.append(
            AxisEffect(
                study=cells[0].study,
                axis=axis,
                best=json.loads(levels[errors.argmin()]),
                worst=json.loads(levels[errors.argmax()]),
                gap=float(np.ptp(errors)),
                mattered=not bootstrap.tied_with_best(by_level).all(),
                inert=bool(varied) and all(len(prints) == 1 for prints in varied),
            )
        )
    return sorted(effects, key=lambda effect: -effect.gap)


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
