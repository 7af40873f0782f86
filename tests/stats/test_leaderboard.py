import numpy as np
import pandas as pd
import pytest

from housesweep.config.studies import Cell
from housesweep.learning.fit_file import FitFile
from housesweep.stats.bootstrap import Bootstrap
from housesweep.stats.leaderboard import compare
from housesweep.stats.metrics import METRICS, RANKINGS

SALES = np.arange(600)
PRICES = np.random.default_rng(0).lognormal(12, 0.9, len(SALES))
HELD_OUT = pd.DataFrame({"fold": SALES // 200 + 1, "sale": SALES, "block": SALES, "price": PRICES})


def noisy(spread, seed):
    return PRICES * np.random.default_rng(seed).lognormal(0, spread, len(SALES))


def compared(cells, estimates, metric="mae"):
    fits = {
        k: FitFile({}, HELD_OUT.assign(price=v), {"price": [{}] * 3}) for k, v in estimates.items()
    }
    return compare(cells, fits.__getitem__, HELD_OUT, 0, metric)


def cell(name, study="s", **keys):
    return Cell(study, "r", name, {}, keys.pop("axes", {"model": name}), fit=name, **keys)


@pytest.mark.parametrize("name", RANKINGS)
def test_a_metric_follows_from_its_losses_and_its_interval_matches_plain_resampling(name):
    estimates, ranking = noisy(0.15, 1), RANKINGS[name]
    losses = ranking.losses(PRICES, estimates)
    assert ranking.from_mean(losses.mean()) == pytest.approx(METRICS[name](PRICES, estimates))
    draws = np.random.default_rng(0).integers(len(SALES), size=(2000, len(SALES)))
    plain = np.quantile(METRICS[name](PRICES[draws], estimates[draws]), [0.025, 0.975])
    ends = ranking.from_mean(np.ravel(Bootstrap(SALES, 0).intervals(losses[None])))
    assert np.ptp(ends) == pytest.approx(np.ptp(plain), rel=0.25)


def test_the_metric_chooses_the_winner_the_ties_and_the_saved_row():
    dear = np.quantile(PRICES, 0.7) < PRICES
    estimates = {
        "dear": noisy(np.where(dear, 0.02, 0.25), 1),
        "cheap": noisy(np.where(dear, 0.25, 0.02), 2),
    }
    for metric, best in (("mae", "dear"), ("rmsle", "cheap")):
        cells = [cell(name, metric=metric, to_save=True) for name in estimates]
        findings = compared(cells, estimates, metric)
        board = findings.leaderboard()
        assert findings.chosen.model == findings.axis_effects[0].best == best
        assert list(board["model"][board["tied_with_best"]]) == [best]
        assert board[f"{metric}_low"].lt(board[metric]).all()
        assert board[f"{metric}_high"].gt(board[metric]).all()
        assert findings.winner_score.value == pytest.approx(board[metric][0])
        assert findings.winner_mae.value == pytest.approx(board["mae"][0])

    own = compared([cell(name, metric="rmsle") for name in estimates], estimates)
    assert [(row.model, row.tied_in_study) for row in own.ranked] == [
        ("dear", False),
        ("cheap", True),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_what_its_study_calls_worse_never_ties_with_the_best_of_all(seed):
    estimates = {f"m{n}": noisy(0.1 + 0.001 * n, 100 * seed + n) for n in range(40)}
    cells = [cell(name, f"study {n % 20}") for n, name in enumerate(estimates)]
    rows = compared(cells, estimates).rows
    assert any(not row.tied_in_study for row in rows)
    assert not [row for row in rows if row.tied_with_best and not row.tied_in_study]


def test_a_studys_repeats_steady_its_errors_and_leave_the_leaderboard_alone():
    estimates = {"a": noisy(0.1, 1), "again": noisy(0.2, 2)}
    (row,) = compared([cell("a", further_fits=["again"])], estimates).rows
    errors = [np.abs(values - PRICES).mean() for values in estimates.values()]
    assert (row.mae, row.error) == pytest.approx((errors[0], np.mean(errors)))
    assert len(row.in_study.by_fold) == 6


def test_an_axis_that_changes_no_price_is_told_from_one_that_changes_little():
    points = {f"{a}{b}": {"ignored": a, "slight": b} for a in range(2) for b in range(2)}
    estimates = {name: noisy(0.1, 1) + axes["slight"] for name, axes in points.items()}
    effects = compared(
        [cell(name, axes=axes) for name, axes in points.items()], estimates
    ).axis_effects
    assert {effect.axis: effect.inert for effect in effects} == {"ignored": True, "slight": False}
