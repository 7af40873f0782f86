import numpy as np
import pandas as pd
import pytest

from housesweep.config.catalogue import MEMBERS
from housesweep.config.schema import Validation
from housesweep.learning.splitting import make_folds
from housesweep.pricing.blend import blend_weights
from housesweep.pricing.features.inputs import Encoder
from housesweep.pricing.features.market import MONTH, Market
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.intervals import Appraisal, Intervals
from housesweep.pricing.members import member_class
from housesweep.pricing.portfolio import fit_portfolio
from project import ingested
from town import ROLES, town_sales


def held_out_prices(sales, schema, method):
    folds = make_folds(sales, schema, Validation(method=method, folds=2), seed=0)
    blend, fits = fit_portfolio(sales, schema, folds, seed=0)
    members = {name: fit.prices["price"] for name, fit in fits.items()}
    return folds.priced(sales["price"]).assign(**members, blend=np.exp(blend.held_out.logs))


def estimates(sales, schema, houses):
    preparer, features = Preparer.fit_transform(sales, schema, 0)
    target, new = np.log(sales["price"].to_numpy()) - features.market, preparer.transform(houses)
    members = {name: member_class(name).fit(features, target, 0) for name in MEMBERS}
    return pd.DataFrame({name: m.predict(new) + new.market for name, m in members.items()})


@pytest.mark.parametrize("method", ["time", "kfold"])
def test_changing_held_out_prices_changes_none_of_their_estimates(method):
    sales, schema = ingested(town_sales(200), **ROLES)
    before = held_out_prices(sales, schema, method)
    last = before.index[before["fold"] == 2]
    rows = last if method == "time" else last[:1]
    sales.loc[before["sale"][rows], "price"] *= np.linspace(2, 3, len(rows))
    after = held_out_prices(sales, schema, method)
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
    preparer, features = Preparer.fit_transform(sales, schema, 0)
    names = [column.name for column in preparer.encoder.columns]
    effects = features.effects[:, names.index("style")]
    alone = np.bincount(street)[street] == 1
    assert np.abs(effects[alone]).max() < 1e-3 < 0.05 < effects[~alone].std()


@pytest.mark.parametrize(
    ("count", "roles", "columns", "share_left"),
    [
        (40, ROLES, None, 0.8),
        (300, {}, ["area", "council"], 0.55),
        (300, {}, ["council"], 0.92),
        (300, {"date": "sold"}, ["sold"], 0.6),
        (300, {"x": "lon", "y": "lat"}, ["lon", "lat", "area"], 0.55),
        (3200, ROLES, None, 0.25),
    ],
)
def test_every_member_learns_from_any_shape_of_table(count, roles, columns, share_left):
    """A constant leaves all of the spread, so it fails every case."""
    table = town_sales(count + 300)
    if columns == ["sold"]:
        table["price"] *= 2 ** ((table["sold"] - table["sold"].min()).dt.days / 365)
    sales, schema = ingested(table[["id", "price", *columns]] if columns else table, **roles)
    logs = np.log(sales["price"][count:].to_numpy())
    residuals = estimates(sales[:count], schema, sales[count:]).sub(logs, axis=0)
    assert residuals.std(skipna=False).lt(share_left * logs.std()).all()


def test_a_dozen_sales_are_enough_for_finite_prices():
    sales, schema = ingested(town_sales(50), **ROLES)
    assert np.isfinite(estimates(sales[:12], schema, sales[12:])).all(axis=None)


def test_weights_follow_much_evidence_and_resist_little():
    random = np.random.default_rng(0)
    residuals = random.normal(0, 0.1, (20_000, 1)) + random.normal(0, [0.2, 0.01], (20_000, 2))
    members = ["kernel", "network"]
    prior = blend_weights(members, residuals[:0], 1000)
    assert blend_weights(members, residuals, 1000)[1] > 0.8 > 0.2 > prior[1]
    np.testing.assert_allclose(blend_weights(members, residuals[:5], 1000), prior, atol=0.1)


def test_a_lasting_trend_is_carried_on_and_a_random_walk_is_not():
    knots = MONTH * np.arange(60)
    steady = Market.fit(knots, 0.01 * np.arange(60))
    walk = Market.fit(knots, np.cumsum(np.random.default_rng(1).normal(0, 0.01, 60)))
    assert 0.04 < steady.level(knots[-1:] + 6 * MONTH)[0] < 0.06
    assert walk.damping < steady.damping


def test_ranges_cover_easy_and_hard_houses_alike():
    random = np.random.default_rng(0)
    hard = random.random(40_000) < 0.5
    zeros = np.zeros(len(hard))
    appraisal = Appraisal(random.normal(12, 0.3, len(hard)), hard[:, None] * 1.0, zeros, zeros)
    residuals = random.standard_t(5, len(hard)) * np.where(hard, 0.2, 0.05)
    truth = pd.DataFrame(
        {"fold": 1, "sale": range(len(hard)), "price": np.exp(appraisal.logs + residuals)}
    )
    intervals = Intervals.fit(appraisal.take(np.arange(20_000)), truth[:20_000])
    covered = (np.abs(residuals) <= intervals.half_widths(appraisal))[20_000:]
    for group in (hard[20_000:], ~hard[20_000:]):
        assert covered[group].mean() == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize(
    ("column", "typo"), [("area", 1e12), ("area", -99_999), ("sold", pd.Timestamp("2042-01-01"))]
)
def test_one_mistyped_cell_in_the_sales_spoils_nothing(column, typo):
    sales, schema = ingested(town_sales(400), **ROLES)
    houses = sales[300:].assign(sold=pd.NaT).astype({"sold": sales["sold"].dtype})
    before = Preparer.fit_transform(sales[:300], schema, 0)[0].transform(houses)
    sales.loc[0, column] = typo
    after = Preparer.fit_transform(sales[:300], schema, 0)[0].transform(houses)
    assert np.abs(after.kriged + after.market - before.kriged - before.market).mean() < 0.02


def test_of_too_many_columns_the_most_telling_are_read(monkeypatch):
    monkeypatch.setattr("housesweep.pricing.features.selection.MOST_COLUMNS", 2)
    sales, schema = ingested(town_sales(300).drop(columns="frontage"), **ROLES)
    assert [column.name for column in Encoder.fit(sales, schema).columns] == ["area", "council"]
