"""What was derived by hand, against slower ways to the same numbers."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import huber

from housesweep.pricing.features import ridge
from housesweep.pricing.features.kriging import TAIL, Kriging
from housesweep.pricing.features.neighbourhood import Line, Sites, Space
from housesweep.pricing.members import network


@pytest.mark.parametrize("seed", range(3))
def test_the_networks_gradient_is_that_of_the_huber_loss(seed, monkeypatch):
    monkeypatch.setattr(network, "HIDDEN", (5, 4))
    random = np.random.default_rng(seed)
    inputs, target = random.normal(size=(30, 3)), random.normal(0, 2, (30, 1))
    weights = random.normal(0, 0.7, (3 + 1) * 5 + (5 + 1) * 4 + 4 + 1)
    row_weights = random.uniform(0.5, 2, (30, 1))

    def loss(weights):
        sizes = np.abs(network._outputs(weights, inputs) - target[:, 0])
        return np.mean(row_weights[:, 0] * huber(network.HUBER, sizes))

    gradient = np.zeros_like(weights)
    layers, slopes = network._layers(weights, 3), network._layers(gradient, 3)
    network._backward(layers, inputs, target, row_weights, slopes)
    np.testing.assert_allclose(gradient, approx_fprime(weights, loss), atol=1e-5)
    assert np.abs(gradient).max() > 0.1


@pytest.mark.parametrize("seed", range(3))
def test_the_kernels_gradient_is_that_of_students_likelihood(seed):
    random = np.random.default_rng(seed)
    covariates, residuals = random.normal(size=(60, 3)), random.standard_t(4, 60)
    start, along = random.normal(-0.5, 0.4, 2 * 3 + 3 + 2), random.integers(0, 25, 60) / 4
    sales = Sites(covariates, [along], sales=np.arange(60))

    def kriging(at):
        line = Line(positions=along, search=np.ones(2), neighbours=5, tuned=at[9:])
        return Kriging(
            covariates=covariates,
            search=np.ones(3),
            log_scales=at[:6].reshape(2, 3),
            log_sizes=at[6:9],
            count=32,
            lines=[line],
        )

    def loss(at):
        near, variance = kriging(at).neighbours(sales)
        surprise = (residuals - near.mean(residuals)) ** 2 / variance
        return np.mean(np.log(variance) / 2 + (TAIL + 1) / 2 * np.log1p(surprise / TAIL))

    model = kriging(start)
    rows = model.neighbours(sales)[0].rows
    gradient = model._gradient(model._kernels(sales, rows), residuals, residuals[rows])
    # Central differences with a wide step, since the kernels are in single precision.
    steps = 0.01 * np.eye(len(start))
    measured = [(loss(start + step) - loss(start - step)) / 0.02 for step in steps]
    np.testing.assert_allclose(gradient, measured, atol=3e-4)
    assert np.abs(gradient).max() > 0.01


def test_the_ridges_leave_one_out_equals_refitting_without_each_row(monkeypatch):
    random = np.random.default_rng(0)
    slope, level = random.normal(size=80), random.integers(0, 12, 80)
    target = 0.5 * slope + random.normal(0, 0.4, 12)[level] + 0.2 * random.standard_t(3, 80)
    terms = [
        ridge.Term(1, np.zeros((80, 1), int), slope[:, None]),
        ridge.Term(12, level[:, None], np.ones((80, 1))),
    ]
    # The weights and penalties are learned, so the refits borrow those of the last round.
    seen, gram, invert = {}, ridge._gram, ridge.invert
    monkeypatch.setattr(ridge, "_gram", lambda x, w: seen.update(weights=w) or gram(x, w))
    monkeypatch.setattr(
        ridge, "invert", lambda system: seen.update(system=system) or invert(system)
    )
    fit = ridge.fit_ridge(terms, target)

    design, weights = np.column_stack([slope, np.eye(12)[level]]), seen["weights"]
    penalty, whole = seen["system"] - design.T * weights @ design, np.concatenate(fit.coefficients)
    assert weights.min() < 1
    for row in range(80):
        others = design.T * np.where(np.arange(80) == row, 0, weights)
        refit = np.linalg.solve(others @ design + penalty, others @ target)
        change = design[row] * (whole - refit)
        assert fit.self_influence[row] == pytest.approx(change.sum(), abs=1e-9)
        assert fit.self_influence_by_term[row] == pytest.approx([change[0], change[1:].sum()])


@pytest.mark.parametrize("reach", [0.6, np.inf])
def test_a_scan_finds_what_the_tree_finds(reach):
    random = np.random.default_rng(0)
    points, houses = random.normal(size=(300, 3)), random.normal(size=(10, 3))
    scanned, searched = (Space(points, scans).nearest(houses, 9, reach) for scans in (10, 0))
    np.testing.assert_array_equal(scanned, searched)
