"""Simulations in which the truth is known. benchmarks/false_alarms.py runs longer ones."""

import numpy as np
import pytest

from housesweep.stats.bootstrap import MAX_BLOCKS, MAX_CONTENDERS, Bootstrap, pooled_blocks

TRIALS = 200
# The mean of each simulated model's error.
TRUE_ERROR = np.exp(0.5 * 0.7**2) * np.sqrt(2 / np.pi) * np.sqrt(1.25)


def errors(generator, models, houses):
    """Equally good models: skewed errors, mostly shared between them, as on real houses."""
    shared = generator.normal(size=houses) + 0.5 * generator.normal(size=(models, houses))
    return generator.lognormal(0, 0.7, houses) * np.abs(shared)


@pytest.fixture(scope="module")
def bootstrap():
    return Bootstrap(np.arange(300), seed=0)


@pytest.mark.parametrize("models", [2, 12])
def test_false_alarms_stay_near_five_percent(bootstrap, models):
    generator = np.random.default_rng(models)
    ties = [bootstrap.tied_with_best(errors(generator, models, 300)).all() for _ in range(TRIALS)]
    assert 0.005 <= 1 - np.mean(ties) <= 0.09


def test_blocks_keep_false_alarms_down_where_errors_cluster(bootstrap):
    generator, blocks = np.random.default_rng(0), np.repeat(np.arange(10), 30)
    blocked = Bootstrap(blocks, seed=0)
    naive, aware = [], []
    for _ in range(TRIALS):
        clustered = errors(generator, 3, 300) + generator.uniform(0, 1, (3, 10))[:, blocks]
        naive.append(not bootstrap.tied_with_best(clustered).all())
        aware.append(not blocked.tied_with_best(clustered.reshape(3, 10, 30).sum(axis=2)).all())
    assert np.mean(aware) <= 0.1 < 0.4 < np.mean(naive)


def test_a_worse_model_is_found_and_copies_of_the_best_tie(bootstrap):
    generator = np.random.default_rng(0)
    found = []
    for _ in range(50):
        totals = errors(generator, 4, 300) * np.array([[1], [1], [1], [1.3]])
        tied = bootstrap.tied_with_best(np.vstack([totals, totals[totals.sum(axis=1).argmin()]]))
        found.append(not tied[3])
        assert tied[4]
    assert np.mean(found) > 0.9


def test_one_wild_price_does_not_buy_a_tie(bootstrap):
    totals = errors(np.random.default_rng(0), 2, 300) * np.array([[1], [1.5]])
    totals[1, 0] = 1000
    assert bootstrap.tied_with_best(totals).tolist() == [True, False]


def test_a_huge_grid_still_separates_clear_losers(bootstrap):
    totals = errors(np.random.default_rng(0), MAX_CONTENDERS + 50, 300)
    totals[0] *= 2
    tied = bootstrap.tied_with_best(totals)
    assert not tied[0]
    assert tied[1:].all()


def test_intervals_cover_the_true_error(bootstrap):
    generator = np.random.default_rng(0)
    low, high = bootstrap.intervals(np.vstack([errors(generator, 1, 300) for _ in range(600)]))
    assert 0.91 <= np.mean((low <= TRUE_ERROR) & (high >= TRUE_ERROR)) <= 0.98


def test_the_winners_error_is_free_of_selection_bias(bootstrap):
    generator = np.random.default_rng(0)
    naive, corrected = [], []
    for _ in range(40):
        totals = errors(generator, 40, 300)
        naive.append(totals.mean(axis=1).min() / totals.mean())
        corrected.append(bootstrap.winner_error(totals).value / totals.mean())
    assert np.mean(naive) < 0.94
    assert np.mean(corrected) == pytest.approx(1, abs=0.015)


def test_pooling_never_splits_a_block():
    blocks = np.repeat(np.arange(3 * MAX_BLOCKS) * 7, 2)
    pooled = pooled_blocks(blocks, seed=0)
    assert (pooled[::2] == pooled[1::2]).all()
    assert set(pooled) == set(range(MAX_BLOCKS))
