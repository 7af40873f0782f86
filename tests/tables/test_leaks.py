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


def leaks(ingested: Ingested) -> list[str]:
    return [c.name for c in ingested.schema.columns if c.reason.startswith("a leak")]


LEAKS: dict[str, Derivation] = {
    "per foot": lambda t: t.price / t.a,
    "per foot, rounded": lambda t: (t.price / t.a).round(),
    "per foot, cut": lambda t: t.price // t.a,
    "per foot, as money": lambda t: (t.price / t.a).map("${:,.2f}".format),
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
