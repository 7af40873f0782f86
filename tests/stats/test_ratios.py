import numpy as np
import pandas as pd
import pytest

from housesweep.config.standard import Standard
from housesweep.report.ratio_text import equity_sentence
from housesweep.stats.ratio_study import ratio_study
from housesweep.stats.ratios import MEASURES, mki, prb, vei, within_10


def sample(seed, count):
    generator = np.random.default_rng(seed)
    price = generator.lognormal(12, 0.4, count).round(-4)
    return price, price * generator.lognormal(0, 0.12, count)


def studied(price, estimate, *by, **standard):
    return ratio_study(price, {"roll": estimate}, by, Standard(**standard))


def test_a_case_worked_by_hand():
    # The ratios are 1.2, 1.1, 1.0, 0.9 and 0.7, and the estimates sum to 1,350.
    price = np.array([100, 200, 300, 400, 500.0])
    estimate = np.array([120, 220, 300, 360, 350.0])
    expected = {
        "median_ratio": 1,
        "cod": 100 * 0.7 / 5,
        "prd": 0.98 / (1350 / 1500),
        "prb": np.polyfit(np.log2([110, 210, 300, 380, 425]), [0.2, 0.1, 0, -0.1, -0.3], 1)[0],
        # Weights of -4, -2, 0, 2 and 4 in price order.
        "mki": (1200 / 1350) / (2000 / 1500),
        "within_10": 0.6,
        "within_20": 0.8,
    }
    overall = studied(price, estimate).iloc[0]
    assert overall[list(expected)].to_dict() == pytest.approx(expected)
    assert "too few sales for VEI" in overall["note"]


@pytest.mark.parametrize(("count", "top"), [(20, 10), (50, 25), (52, 13), (500, 125), (510, 51)])
def test_vei_compares_the_top_group_with_the_bottom(count, top):
    price = 1.01 ** np.arange(count)
    ratio = 1 + np.arange(count) / count
    assert vei(price, price * ratio) == pytest.approx(
        100 * (count - top) / count / np.median(ratio)
    )


def test_bounds_are_inclusive():
    assert within_10(np.array([1e5, 1e5, 1e5]), np.array([110_000, 90_000, 110_001.0])) == 2 / 3
    assert not MEASURES["prd"].is_outside(1.03, 1.2)
    assert MEASURES["prd"].is_outside(1.0301, 1.2)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_never_matters_even_with_tied_prices(seed):
    price, estimate = sample(seed, 80)
    order = np.random.default_rng(seed).permutation(80)
    assert mki(price, estimate) == pytest.approx(mki(price[order], estimate[order]))
    pd.testing.assert_frame_equal(studied(price, estimate), studied(price[order], estimate[order]))


def test_perfect_estimates_at_any_level_are_fair():
    price = sample(0, 60)[0]
    assert (mki(price, 0.4 * price), prb(price, 0.4 * price)) == pytest.approx((1, 0))


def test_groups_and_tiers_each_cover_every_sale_and_small_groups_say_so():
    town = pd.Series(["big"] * 195 + ["tiny"] * 2 + [None] * 3, name="town")
    study = studied(*sample(0, 200), town).set_index("group")
    assert study.groupby("by")["n"].sum().tolist() == [200] * 4
    assert "too few" in study["note"]["tiny"]
    assert np.isnan(study["cod"]["tiny"])
    assert study["n"]["(blank)"] == 3


def test_intervals_narrow_with_the_square_root_of_the_sales():
    small, large = (studied(*sample(0, count)).iloc[0] for count in (400, 40_000))
    widths = [row["cod_high"] - row["cod_low"] for row in (small, large)]
    assert widths[0] / widths[1] == pytest.approx(10, rel=0.25)
    assert large["cod_low"] < large["cod"] < large["cod_high"]


def test_only_an_interval_wholly_outside_the_range_is_marked():
    price, estimate = sample(0, 2000)
    few, many = (studied(price[:n], 1.17 * estimate[:n]).iloc[0] for n in (12, 2000))
    assert min(few["median_ratio"], many["median_ratio"]) > 1.1
    assert "median_ratio" not in few["outside_guidance"]
    assert "median_ratio" in many["outside_guidance"]


def test_a_few_wild_ratios_spoil_only_the_untrimmed_figures():
    price, estimate = sample(0, 300)
    clean = studied(price, estimate).iloc[0]
    estimate[:15] *= 6
    spoiled = studied(price, estimate).iloc[0]
    assert "cod" in spoiled["outside_guidance"]
    assert "cod" not in spoiled["trimmed_outside_guidance"]
    assert 275 <= spoiled["trimmed_n"] <= 285
    assert spoiled["trimmed_cod"] == pytest.approx(clean["trimmed_cod"], abs=0.5)


def test_the_legal_level_and_the_class_set_the_ranges():
    price, estimate = sample(0, 600)
    estimate = price * (estimate / price) ** 1.4
    whole, tenth = studied(price, estimate), studied(price, estimate / 10, level="10%")
    assert tenth["median_ratio"].tolist() == pytest.approx((whole["median_ratio"] / 10).tolist())
    assert tenth["within_10"].tolist() == pytest.approx(whole["within_10"].tolist())
    assert tenth["outside_guidance"].equals(whole["outside_guidance"])
    assert "median_ratio" in studied(price, estimate / 10)["outside_guidance"][0]
    assert "cod" not in whole["outside_guidance"][0]
    assert "cod" in studied(price, estimate, property_class="newer")["outside_guidance"][0]


def test_estimates_are_studied_side_by_side_on_the_same_groups():
    price, estimate = sample(0, 200)
    by = [pd.Series(np.arange(200) % count, name=f"in {count}") for count in (2, 3)]
    study = ratio_study(price, {"new": estimate, "old": estimate * 0.8}, by)
    new, old = (study[study["estimate"] == name].set_index("group") for name in ("new", "old"))
    assert new["by"].value_counts(sort=False).to_dict() == {
        "": 1,
        "value tier": 5,
        "column in 2": 2,
        "column in 3": 3,
        "value decile": 10,
    }
    assert old["median_ratio"].tolist() == pytest.approx((new["median_ratio"] * 0.8).tolist())


@pytest.mark.parametrize(
    ("power", "words"),
    [(0.85, "are over-valued"), (1, "not clearly"), (1.15, "are under-valued")],
)
def test_equity_is_answered_in_words(power, words):
    value = np.random.default_rng(0).lognormal(0, 0.5, 500)
    noise = np.random.default_rng(1).lognormal(0, 0.05, (2, 500))
    assert words in equity_sentence(studied(value * noise[0], value**power * noise[1]))
