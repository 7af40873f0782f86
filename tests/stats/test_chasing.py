import numpy as np
import pandas as pd
import pytest

from housesweep.arrays import as_numbers
from housesweep.stats.chasing import chasing_tests, sold_against_unsold
from housesweep.stats.time_trend import Trend

AS_OF = pd.Timestamp("2024-01-01")


def roll(seed, count=900, spread=0.12):
    """Honest values as of one date, and sales from two years before it to one after."""
    random = np.random.default_rng(seed)
    value = random.lognormal(12.5, 0.4, count)
    dates = pd.Series(AS_OF + pd.to_timedelta(random.integers(-730, 365, count), "D"))
    return value * np.exp(spread * 0.8 * random.standard_t(5, count)), value, dates


def signs(*given):
    return {finding.test for finding in chasing_tests(*given) if finding.is_sign}


@pytest.mark.parametrize("spread", [0.05, 0.12, 0.25])
@pytest.mark.parametrize("seed", range(5))
def test_an_honest_roll_shows_no_sign(seed, spread):
    assert signs(*roll(seed, spread=spread), AS_OF) == set()


def test_values_drawn_towards_last_years_prices_are_caught_with_or_without_later_sales():
    price, value, dates = roll(0)
    seen = dates.between("2023-01-01", AS_OF).to_numpy()
    value = np.where(seen, value * (price / value) ** 0.8, value)
    assert signs(price, value, dates, AS_OF) == {"bunching", "later sales"}
    assert signs(price, value, dates) == signs(price[seen], value[seen]) == {"bunching"}


def test_a_minority_set_to_a_fixed_share_of_the_price_is_caught():
    price, value, _ = roll(0)
    value[:120] = 0.93 * price[:120]
    assert signs(price, value) == {"one ratio"}


def test_sold_parcels_that_change_unlike_the_rest_are_caught():
    changes = np.random.default_rng(0).lognormal(0.05, 0.04, 3000)
    sold, unsold = changes[:200], changes[200:]
    found = [sold_against_unsold(part, unsold)[0] for part in (sold, sold * 1.1, sold**3 / 1.1)]
    assert [finding.is_sign for finding in found] == [False, True, True]


def test_prices_are_moved_to_the_date_by_the_trend_in_their_ratios():
    price, value, dates = roll(0, 3000)
    days, day = as_numbers(dates), as_numbers(pd.Series([AS_OF]))[0]
    market = np.exp(np.where(days < day, 0.2, -0.1) * (days - day) / 365)
    price[:30] *= 10
    factors = Trend.fit(days, price * market, [value]).factors(days, day)
    assert np.abs(np.log(factors * market)).mean() < 0.02
