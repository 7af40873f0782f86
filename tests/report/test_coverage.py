import numpy as np
import pandas as pd

from housesweep.report.pages.coverage import MAX_AREAS, by_area, by_tier, compass_areas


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


def test_small_areas_are_pooled_and_no_sale_is_lost():
    areas = pd.Series([f"lane {n}" for n in range(100)] + [None] * 50)
    groups = by_area(ranges(areas.isna()), areas)
    assert (groups[0].group, groups[0].share) == ("(blank)", 0)
    assert (len(groups), sum(group.sales for group in groups)) == (MAX_AREAS + 1, 150)


def test_the_compass_points_the_right_way():
    places = pd.DataFrame({"east": [*range(9), None], "north": [*range(9, 0, -1), 5]})
    areas = compass_areas(places)
    assert (areas[0], areas[4], areas[8]) == ("north-west", "centre", "south-east")
    assert pd.isna(areas[9])
