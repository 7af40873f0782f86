import numpy as np
import pandas as pd

from housesweep.pricing.equity import Equity
from housesweep.roll.equity import fit_equity, least_stretch
from housesweep.stats.ratios import prb, prd


def held_out(seed, pinch=0.95, count=3000):
    random = np.random.default_rng(seed)
    known = random.normal(0, 0.4, count)
    price = np.exp(12 + known + random.normal(0, 0.15, count))
    estimate = np.exp(12 + pinch * known)
    return pd.DataFrame({"price": price, "estimate": estimate, "sale": range(count)}).assign(
        to_last_sale=1.0
    )


def test_it_brings_other_sales_into_range():
    equity, _ = fit_equity(held_out(0))
    price, estimate = held_out(1)[["price", "estimate"]].to_numpy().T
    calibrated = np.exp(equity.transform(np.log(estimate)))
    assert prb(price, estimate) < -0.05
    assert abs(prb(price, calibrated)) < 0.04
    assert 0.98 < prd(price, calibrated) < 1.03


def test_even_estimates_are_left_alone():
    price = held_out(0)["price"].to_numpy()
    assert least_stretch(price, 0.9 * price).stretch == 0


def test_a_sale_is_calibrated_without_its_own_price():
    sales = held_out(0, count=300)
    changed = sales.assign(price=sales["price"].where(sales["sale"] % 5 > 0, sales["price"] ** 1.2))
    before, after = fit_equity(sales)[1], fit_equity(changed)[1]
    assert np.array_equal(before[::5], after[::5])
    assert not np.allclose(before, after)


def test_a_rising_market_is_not_stretched():
    equity = Equity(centre=12, stretch=0.1)
    assert np.allclose(equity.transform(np.array([12.3, 13.3]), 0.3), [12.3, 13.4])
