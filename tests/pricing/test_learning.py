import numpy as np
import pandas as pd
import pytest

from housesweep.config.schema import Validation
from housesweep.learning.fit_file import FitFile
from housesweep.learning.folds import make_folds
from housesweep.plan import pricing
from housesweep.pricing.blend import PRIOR, blend_fits, blend_weights
from housesweep.pricing.features.inputs import Reader
from housesweep.pricing.features.market import MONTH, Market
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.intervals import Appraisal, Ranges
from housesweep.pricing.members import MEMBERS
from housesweep.pricing.training import score_member
from housesweep.pricing.variant import prepare_split
from project import ingested
from town import ROLES, town_sales


def held_out_prices(sales, schema, method, folder):
    """What the workflow's jobs compute, in one process."""
    folds = make_folds(sales, schema, Validation(method=method, folds=2), seed=0)
    scored = {name: [] for name in MEMBERS}
    for fold in folds:
        prepare_split(sales, schema, fold, 0, folder / "variant.parquet")
        for name in MEMBERS:
            scored[name].append(score_member(name, folder / "variant.parquet", 0)[1])
    fits = {name: FitFile.of_folds({}, parts) for name, parts in scored.items()}
    truth = folds.held_out.assign(price=sales["price"].to_numpy()[folds.held_out["sale"]])
    fits["blend"] = blend_fits({"by_time": method == "time"}, fits, truth, len(sales))
    return truth.assign(**{name: fit.prices["price"] for name, fit in fits.items()})


def estimates(sales, schema, houses):
    preparer, features = Preparer.learn(sales, schema, 0)
    target, new = np.log(sales["price"].to_numpy()) - features.market, preparer.transform(houses)
    members = {name: kind.fit(features, target, 0) for name, kind in MEMBERS.items()}
    return pd.DataFrame({name: m.predict(new) + new.market for name, m in members.items()})


def test_the_plan_the_prior_and_the_registry_name_the_same_members():
    assert set(pricing.MEMBERS) == set(PRIOR) == set(MEMBERS)


@pytest.mark.parametrize("method", ["time", "kfold"])
def test_changing_held_out_prices_changes_none_of_their_estimates(method, tmp_path):
    sales, schema = ingested(town_sales(200), **ROLES)
    before = held_out_prices(sales, schema, method, tmp_path)
    last = before.index[before["fold"] == 2]
    rows = last if method == "time" else last[:1]
    sales.loc[before["sale"][rows], "price"] *= np.linspace(2, 3, len(rows))
    after = held_out_prices(sales, schema, method, tmp_path)
    assert not after["price"].equals(before["price"])
    pd.testing.assert_frame_equal(after.loc[last, list(MEMBERS)], before.loc[last, list(MEMBERS)])
    assert after["blend"][rows].equals(before["blend"][rows])


def test_one_wild_price_leaves_its_neighbours_put():
    sales, schema = ingested(town_sales(400), **ROLES)
    nearby = sales.iloc[
        np.argsort(np.hypot(*(sales[c] - sales[c][0] for c in ("lat", "lon"))))[:10]
    ]
    before = estimates(sales, schema, nearby)
    sales.loc[0, "price"] *= 100
    moved = (estimates(sales, schema, nearby) - before).iloc[1:].abs()
    assert moved.mean().max() < 0.03


def test_a_label_of_its_own_does_not_tell_a_sale_its_price():
    sales = town_sales(400)
    random = np.random.default_rng(1)
    street = random.integers(0, 250, len(sales))
    sales["price"] *= np.exp(random.normal(0, 0.2, 250))[street]
    sales["style"] = [f"s{number}" for number in street]
    sales, schema = ingested(sales, categorical=["style"], **ROLES)
    preparer, features = Preparer.learn(sales, schema, 0)
    names = [column.name for column in preparer.reader.columns]
    effects = features.effects[:, names.index("style")]
    alone = np.bincount(street)[street] == 1
    assert np.abs(effects[alone]).max() < 1e-3 < 0.05 < effects[~alone].std()


@pytest.mark.parametrize(
    ("count", "roles", "columns"),
    [
        (12, ROLES, None),
        (300, {}, ["area", "council"]),
        (300, {}, ["council"]),
        (300, {"date": "sold"}, ["sold"]),
        (300, {"x": "lon", "y": "lat"}, ["lon", "lat", "area"]),
        (3200, ROLES, None),
    ],
)
def test_every_member_learns_from_any_shape_of_table(count, roles, columns):
    table = town_sales(count + 100)
    sales, schema = ingested(table[["id", "price", *columns]] if columns else table, **roles)
    logs = np.log(sales["price"][count:].to_numpy())
    misses = estimates(sales[:count], schema, sales[count:]).sub(logs, axis=0)
    assert np.isfinite(misses).all(axis=None)
    assert misses.std().max() < logs.std() * (0.25 if count > 1000 else 1.1)


def test_weights_follow_much_evidence_and_resist_little():
    random = np.random.default_rng(0)
    misses = random.normal(0, 0.1, (20_000, 1)) + random.normal(0, [0.2, 0.01], (20_000, 2))
    members = ["kernel", "network"]
    prior = blend_weights(members, misses[:0], 1000)
    assert blend_weights(members, misses, 1000)[1] > 0.8 > 0.2 > prior[1]
    np.testing.assert_allclose(blend_weights(members, misses[:5], 1000), prior, atol=0.1)


def test_a_lasting_trend_is_carried_on_and_a_random_walk_is_not():
    knots = MONTH * np.arange(60)
    steady = Market.learn(knots, 0.01 * np.arange(60))
    walk = Market.learn(knots, np.cumsum(np.random.default_rng(1).normal(0, 0.01, 60)))
    assert 0.04 < steady.level(knots[-1:] + 6 * MONTH)[0] < 0.06
    assert walk.damping < steady.damping


def test_ranges_cover_easy_and_hard_houses_alike():
    random = np.random.default_rng(0)
    hard = random.random(40_000) < 0.5
    zeros = np.zeros(len(hard))
    appraisal = Appraisal(random.normal(12, 0.3, len(hard)), hard[:, None] * 1.0, zeros, zeros)
    misses = random.standard_t(5, len(hard)) * np.where(hard, 0.2, 0.05)
    truth = pd.DataFrame({"fold": 1, "price": np.exp(appraisal.logs + misses)})
    ranges = Ranges.learn(appraisal.take(np.arange(20_000)), truth[:20_000])
    covered = (np.abs(misses) <= ranges.half_widths(appraisal))[20_000:]
    for group in (hard[20_000:], ~hard[20_000:]):
        assert covered[group].mean() == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize(
    ("column", "typo"), [("area", 1e12), ("area", -99_999), ("sold", pd.Timestamp("2042-01-01"))]
)
def test_one_mistyped_cell_in_the_sales_spoils_nothing(column, typo):
    sales, schema = ingested(town_sales(400), **ROLES)
    houses = sales[300:].assign(sold=pd.NaT).astype({"sold": sales["sold"].dtype})
    before = Preparer.learn(sales[:300], schema, 0)[0].transform(houses)
    sales.loc[0, column] = typo
    after = Preparer.learn(sales[:300], schema, 0)[0].transform(houses)
    assert np.abs(after.kriged + after.market - before.kriged - before.market).mean() < 0.02


def test_of_too_many_columns_the_most_telling_are_read(monkeypatch):
    monkeypatch.setattr("housesweep.pricing.features.selection.MOST_COLUMNS", 2)
    sales, schema = ingested(town_sales(300).drop(columns="frontage"), **ROLES)
    assert [column.name for column in Reader.learn(sales, schema).columns] == ["area", "council"]
