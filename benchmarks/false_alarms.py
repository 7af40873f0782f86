"""Simulate how often equally good models are told apart, and how often a worse one is found.

    python benchmarks/false_alarms.py --trials 1000

Errors are skewed and mostly shared between models, as on real houses. In blocks, each model also
has luck of its own in each block, as it does in each district or month.
"""

import argparse

import numpy as np
from measure import show, show_header

from housesweep.stats.bootstrap import Bootstrap

# Models, houses and blocks.
SETTINGS = [(2, 1460, 1460), (20, 1460, 1460), (20, 300, 300), (20, 1460, 40), (20, 1460, 8)]
WORSE = 1.1
BLOCK_LUCK = 0.1


def simulate(models: int, houses: int, count: int, trials: int) -> tuple[float, float]:
    generator, blocks = np.random.default_rng(0), np.arange(houses) % count
    bootstrap, alarms, found = Bootstrap(blocks, seed=0), 0, 0
    for _ in range(trials):
        shared = generator.normal(size=houses) + 0.5 * generator.normal(size=(models, houses))
        errors = generator.lognormal(0, 0.7, houses) * np.abs(shared)
        if count < houses:
            errors *= generator.lognormal(0, BLOCK_LUCK, (models, count))[:, blocks]
        totals = np.array([np.bincount(blocks, model) for model in errors])
        alarms += not bootstrap.tied_with_best(totals).all()
        totals[0] *= WORSE
        found += not bootstrap.tied_with_best(totals)[0]
    return alarms / trials, found / trials


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    show_header("Models", "Houses", "Blocks", "Any false alarm", "A 10% worse model is found")
    for setting in SETTINGS:
        show(*(f"{n:,}" for n in setting), *(f"{rate:.1%}" for rate in simulate(*setting, trials)))
