import numpy as np
import pandas as pd

from housesweep.report.pages.areas import Areas
from housesweep.report.pages.coverage import by_tier


def ranges(missed):
    estimate = np.arange(1000.0, 1000 + len(missed))
    price = np.where(missed, 5 * estimate, estimate)
    return pd.DataFrame(
        {"estimate": estimate, "price": price, "low": 0.9 * estimate, "high": 1.1 * estimate}
    )


def test_tiers_follow_the_estimate_and_not_the_price():
    tiers = by_tier(ranges(np.arange(500) < 10).sample(frac=1, random_state=0))
    assert tiers[0].group == "1,000 to 1,099"
    assert [tier.share for tier in tiers] == [0.9, 1, 1, 1, 1]
    assert [tier.is_off_target for tier in tiers] == [False, True, True, True, True]


def test_only_the_area_that_is_mispriced_is_marked():
    random = np.random.default_rng(0)
    district = random.choice(list("ABCDE"), 600)
    estimate = np.where(district == "C", 112, 100) * random.lognormal(0, 0.1, 600)
    sales = pd.DataFrame({"price": 100.0, "estimate": estimate, "district": district})
    areas = Areas.of(sales.assign(east=np.nan, north=np.nan), "ward", False, 300)
    assert [area.name for area in areas.groups if area.is_biased] == ["C"]
    assert (areas.extremes[1].name, areas.map) == ("C", None)
