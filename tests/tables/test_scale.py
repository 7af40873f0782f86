import numpy as np
import pytest

from housesweep.tables.values.scale import scale_factor, usual_sizes

RANDOM = np.random.default_rng(0)
AREAS, LOTS = RANDOM.lognormal(5, 0.4, 2_000), np.append(RANDOM.lognormal(6, 0.6, 2_000), [1, 1e6])


def factor(houses, sales):
    return scale_factor(houses, usual_sizes(sales), (sales.min(), sales.max()))


@pytest.mark.parametrize("sales", [AREAS, LOTS])
@pytest.mark.parametrize("unit", [10.764, 1 / 10.764, 1_000])
def test_another_unit_is_found_with_its_factor(sales, unit):
    assert factor(sales[:40] * unit, sales) == pytest.approx(unit, rel=0.25)


@pytest.mark.parametrize("sales", [AREAS, LOTS])
def test_unusual_houses_are_no_other_unit(sales):
    ordered = np.sort(sales)
    for houses in (ordered[:30], ordered[-30:], sales[:1] * 1e4, np.append(sales[:9], 1e9)):
        assert factor(houses, sales) is None
