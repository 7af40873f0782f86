import numpy as np
import pandas as pd
import pytest

from housesweep.stats.monitoring import by_month, verdict


def new_sales(count=600, growth=0.0, spread=0.1, seed=0):
    """Half a year of sales, against ranges that are right for a spread of 0.1."""
    random = np.random.default_rng(seed)
    days, estimate = random.integers(0, 181, count), random.lognormal(12, 0.4, count)
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D"),
            "price": estimate * np.exp(growth * days / 181 + random.normal(0, spread, count)),
            "estimate": estimate,
            "low": estimate / np.exp(0.1645),
            "high": estimate * np.exp(0.1645),
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_model_that_holds_needs_no_refit(seed):
    table = by_month(new_sales(seed=seed))
    assert table["period"].tolist() == [*(f"2021-0{m}" for m in range(1, 7)), "recent", "all"]
    assert table["n"][:6].sum() == 600
    assert verdict(table).refit is False


def test_a_market_that_runs_away_shows_in_the_later_months():
    table = by_month(new_sales(growth=0.16)).set_index("period", drop=False)
    assert table["problems"][["2021-01", "2021-06"]].tolist() == ["", "level coverage"]
    found = verdict(table)
    assert found.refit
    assert "too low" in found.reasons[0]
    assert "market has moved" in found.reasons[1]


def test_a_wider_spread_is_told_from_a_shift():
    assert by_month(new_sales(spread=0.16))["problems"].iloc[-1] == "coverage spread"


def test_few_sales_give_no_verdict_and_undated_ones_no_months():
    assert verdict(by_month(new_sales(12, growth=1))).refit is None
    undated = new_sales().assign(date=pd.NaT)
    assert by_month(undated)["period"].tolist() == ["all"]
