from collections.abc import Callable

import numpy as np
import pandas as pd
import pytest

from housesweep.tables.ingest import Ingested
from tables.samples import ames, column, from_table, sales

Derivation = Callable[[pd.DataFrame], pd.Series]


def table() -> pd.DataFrame:
    """No name hints at what a column is."""
    frame = sales(400).rename(columns={"area": "a"})
    random = np.random.default_rng(1)
    return frame.assign(
        b=(frame["a"] * random.uniform(0.2, 0.6, 400)).round(),
        earlier=(frame["price"] * random.lognormal(0, 0.2, 400)).round(-2),
        level=1 + np.sin(frame["sold"].dt.month + 12 * frame["sold"].dt.year) / 7,
    )


def noise(deviation: float) -> np.ndarray:
    return np.random.default_rng(2).lognormal(0, deviation, 400)


def chance(share: float) -> np.ndarray:
    return np.random.default_rng(5).random(400) < share


def rates(*choices: float) -> np.ndarray:
    return np.random.default_rng(6).choice(choices, 400)


def exchange_rate(sold: pd.Series) -> np.ndarray:
    walk = np.cumsum(np.random.default_rng(7).normal(0, 0.007, 900))
    return 130 * np.exp(walk[(sold - sold.min()).dt.days])


def leaks(ingested: Ingested) -> list[str]:
    return [c.name for c in ingested.schema.columns if c.reason.startswith("a leak")]


LEAKS: dict[str, Derivation] = {
    "per foot": lambda t: t.price / t.a,
    "per foot, rounded": lambda t: (t.price / t.a).round(),
    "per foot, cut": lambda t: t.price // t.a,
    "per foot, as money": lambda t: (t.price / t.a).map("${:,.2f}".format),
    "per foot, to two digits": lambda t: (100 * t.price / t.a).map("{:.2g}".format).astype(float),
    "per metre": lambda t: (t.price / (t.a * 0.0929)).round(),
    "per foot, on most rows": lambda t: (
        t.price / t.a * np.where(t.index % 3, 1, noise(0.3))
    ).round(),
    "per foot, mostly blank": lambda t: (t.price / t.a).where(t.index % 8 == 0),
    "log per foot": lambda t: np.log(t.price / t.a).round(4),
    "per two areas": lambda t: (t.price / (t.a + t.b)).round(),
    "per absent area": lambda t: t.price / (t.a * noise(0.2)).round(),
    "per bath": lambda t: (t.price / t.baths).round(),
    "times an index": lambda t: (t.price * t.level).round(),
    "times an absent index": lambda t: (t.price * (1 + t.sold.dt.month / 37)).round(),
    "times an absent trend": lambda t: (t.price * 1.0002 ** (t.sold.max() - t.sold).dt.days).round(
        -3
    ),
    "sales ratio": lambda t: (t.earlier / t.price).round(3),
    "premium": lambda t: (100 * (t.price / t.earlier - 1)).round(1),
    "gain": lambda t: t.price - t.earlier,
    "thousands": lambda t: (t.price / 1_000).round(),
    "logarithm": lambda t: np.log(t.price).round(2),
    "stepped tax": lambda t: 0.02 * t.price + 0.03 * (t.price - 250_000).clip(lower=0),
    "three rates": lambda t: (t.price * rates(0.02, 0.025, 0.03)).round(),
    "three round rates": lambda t: t.price * rates(0.005, 0.01, 0.02),
    "two rates and a flat fee": lambda t: (395 + t.price * rates(0.02, 0.03)).round(),
    "a rate that is sometimes bargained": lambda t: (
        t.price * 0.02 * np.where(chance(0.7), 1, noise(0.2))
    ).round(),
    "a blurred multiple": lambda t: (t.price * 0.03 * noise(0.001)).round(),
    "another currency": lambda t: (t.price * exchange_rate(t.sold)).round(),
    "a power of the area": lambda t: (t.price / t.a**0.7).round(1),
    "a tax less an allowance": lambda t: (0.011 * t.price - 0.4 * t.a).round(),
    "bands": lambda t: pd.qcut(t.price, 4, labels=list("wxyz")),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_the_leak_and_nothing_else_is_left_out(kind: str) -> None:
    frame = table()
    ingested = from_table(frame.assign(z=LEAKS[kind](frame)), date="sold")
    assert leaks(ingested) == ["z"]
    assert column(ingested, "z").role == "ignored"
    assert any(note.startswith("'z' is left out") for note in ingested.notes)


@pytest.mark.parametrize("decimals", [0, 2, 10])
def test_ames_keeps_its_strong_predictors(decimals: int) -> None:
    frame = ames()
    frame["z"] = (frame["SalePrice"] / frame["GrLivArea"]).round(decimals)
    frame.loc[7, "SalePrice"] *= 2
    ingested = from_table(frame, target="SalePrice", id="Id")
    assert leaks(ingested) == ["z"]
    assert "'GrLivArea'" in column(ingested, "z").reason
    assert (len(ingested.sales), len(ingested.schema.predictors)) == (1_460, 79)


def test_an_area_that_nearly_sets_the_price_stays() -> None:
    frame = table()
    assert leaks(from_table(frame.assign(price=(frame["a"] * 150 * noise(0.01)).round()))) == []
    round_rates = np.random.default_rng(3).integers(100, 200, 400)
    assert leaks(from_table(frame.assign(price=frame["a"] * round_rates))) == []


@pytest.mark.parametrize("count", [10, 15, 30, 60])
@pytest.mark.parametrize("seed", range(3))
def test_chance_makes_no_leak_in_a_small_table(count: int, seed: int) -> None:
    assert leaks(from_table(ames().sample(count, random_state=seed), target="SalePrice")) == []


@pytest.mark.parametrize("deviation", [0.01, 0.1])
def test_a_near_copy_is_kept_and_pointed_out(deviation: float) -> None:
    frame = table().drop(columns="earlier")
    ingested = from_table(frame.assign(z=(frame["price"] * noise(deviation)).round(-3)))
    assert column(ingested, "z").role == "feature"
    assert [note[:30] for note in ingested.notes] == ["'z' follows the price closely "]


def test_the_user_may_insist() -> None:
    frame = table()
    ingested = from_table(frame.assign(z=frame["price"] / frame["a"]), allow_leaks=["Z"])
    assert {"a", "z"} <= {predictor.name for predictor in ingested.schema.predictors}
    assert "allow_leaks" in column(ingested, "z").reason


def parking(frame: pd.DataFrame, share: float) -> pd.DataFrame:
    """A register that takes the parking space off both the price and the area."""
    random = np.random.default_rng(4)
    has = random.random(400) < share
    space, cost = has * random.integers(200, 400, 400), has * random.integers(10, 30, 400) * 1_000
    unit_price = (frame["price"] / frame["a"]).round(1)
    whole = {"a": frame["a"] + space, "price": frame["price"] + cost}
    return frame.assign(z=unit_price, space=space, cost=cost, **whole)


@pytest.mark.parametrize("share", [0.4, 0.7, 1])
def test_a_unit_price_net_of_parking(share):
    assert leaks(from_table(parking(table(), share), date="sold")) == ["z"]


@pytest.mark.parametrize("decimals", [0, 1])
def test_the_area_stays_though_it_is_the_one_that_was_rounded(decimals):
    frame = table()
    exact = frame["a"] * noise(0.01) * 0.03
    frame = frame.assign(a=exact.round(decimals), z=(frame["price"] / exact * 100).round())
    assert leaks(from_table(frame.assign(price=frame["price"] * 100), date="sold")) == ["z"]


def test_an_ignored_column_convicts_no_other():
    frame = table()
    frame = frame.assign(z=frame["price"] - frame["earlier"], y=frame["price"] / frame["a"])
    assert leaks(from_table(frame, ignore=["y", "earlier"])) == []


@pytest.mark.parametrize("rate", [185, 200])
def test_a_builders_rate_does_not_make_the_area_a_leak(rate):
    frame = table()
    assert not leaks(
        from_table(frame.assign(price=frame["price"].mask(chance(0.7), rate * frame["a"])))
    )


def test_an_estimate_or_an_asking_price_convicts_no_bystander():
    frame = table().assign(days=np.where(chance(0.55), -1, np.arange(400) % 23))
    estimate = (frame["price"] * noise(0.01)).round(-2)
    assert leaks(from_table(frame.assign(z=estimate))) == []
    asking = (frame["price"] * noise(0.05)).round(-3).mask(chance(0.45), frame["price"])
    assert leaks(from_table(frame.assign(z=asking))) == []


@pytest.mark.parametrize("scale", [0.012, 0.04, 130])
def test_a_near_copy_is_pointed_out_at_any_scale(scale):
    frame = table().drop(columns="earlier")
    ingested = from_table(frame.assign(z=(frame["price"] * scale * noise(0.1)).round()))
    assert [c.name for c in ingested.schema.columns if "near-copy" in c.reason] == ["z"]


@pytest.mark.parametrize("name", ["eur_m2", "m2 ár"])
def test_a_unit_in_the_unit_prices_name_does_not_save_it(name):
    frame = table().assign(rooms=lambda t: (t["a"] / 600).round())
    assert leaks(from_table(frame.assign(**{name: (frame["price"] / frame["a"]).round()}))) == [
        name
    ]
