"""One trial of an adaptive search. Optuna proposes it from earlier trials, and may cut it short."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState
from pydantic import BaseModel

from housesweep.arrays import Floats
from housesweep.config.catalogue import model_entry, price_column, tree_count
from housesweep.learning.fit_file import FitFile, FoldFit
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.fitting import fit_fold
from housesweep.learning.variants import Variant

RANDOM_TRIALS, UNPRUNED_TRIALS = 8, 2
# A trial goes on only while it is among this percentage of the best of those that finished.
SURVIVORS = 25
TREE_COUNTS = 10
# Pricing every training row at each tree count would cost more than the fit.
SCORED_TRAINING_ROWS = 300
Space = dict[str, dict[str, Any]]


class Trial(BaseModel):
    number: int
    # As Optuna has them: a choice goes by its position.
    drawn: dict[str, int | float]
    params: dict[str, Any]
    # The error over the folds so far, after each fold that was fitted.
    errors: list[float]
    pruned: bool


def run_trial(
    stored: dict[str, Any],
    earlier: Iterable[FitFile],
    variants: Sequence[Callable[[], Variant]],
    prices: Floats,
    metric: Callable[[Floats, Floats], Floats],
    threads: int,
) -> FitFile:
    """The file has the `history` so far, and held-out prices unless the trial was pruned."""
    history = {t["number"]: Trial(**t) for fit in earlier for t in fit.spec["history"]}
    known = [history[number] for number in sorted(history)]
    space, counts = _without_trees(stored)
    trial = _study(known, space, stored).ask(_distributions(space))
    params = {name: _value(space[name], drawn) for name, drawn in trial.params.items()}
    spec = replace(FitSpec.of(stored), params=stored["params"] | params, trees=counts)

    folds: list[FoldFit] = []
    errors, pruned = [], False
    for read in variants:
        with spec.blamed():
            learner = spec.make_learner(variant := read(), threads)
            learner.scored_training_rows = SCORED_TRAINING_ROWS
            folds.append(fit_fold(learner, variant))
        truth = prices[np.concatenate([fold.sales for fold in folds])]
        by_count = [
            float(metric(truth, np.concatenate([fold.prices[column] for fold in folds])))
            for column in learner.columns
        ]
        # Later folds grow no more trees than one count past the best so far.
        best = int(np.argmin(by_count))
        spec = replace(spec, trees=spec.trees[max(best - 1, 0) : best + 2])
        errors.append(by_count[best])
        trial.report(errors[-1], len(folds))
        if pruned := len(folds) < len(variants) and trial.should_prune():
            break

    own = Trial(
        number=stored["trial"], drawn=trial.params, params=params, errors=errors, pruned=pruned
    )
    told = [one.model_dump() for one in (*known, own)]
    stored = stored | {"params": spec.params, "trees": spec.trees, "history": told}
    kept = [] if pruned else [price_column(count) for count in spec.trees] or [price_column(None)]
    return FitFile.of_folds(stored, [fold.only(kept) for fold in folds])


def _without_trees(stored: dict[str, Any]) -> tuple[Space, list[int]]:
    """Tree counts need no draw where one fit gives them all."""
    space = dict(stored["space"])
    anything = stored["params"] | dict.fromkeys(space, "any") | {"n_estimators": 1}
    if "n_estimators" not in space or not tree_count(model_entry(stored["model"]), anything):
        return space, []
    trees = space.pop("n_estimators")
    counts = trees.get("values") or np.geomspace(trees["low"], trees["high"], TREE_COUNTS).round()
    return space, sorted(set(map(int, counts)))


def _study(known: list[Trial], space: Space, stored: dict[str, Any]) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    seed = int(np.random.SeedSequence([stored["seed"], stored["trial"]]).generate_state(1)[0])
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed),
        pruner=optuna.pruners.PercentilePruner(SURVIVORS, n_startup_trials=UNPRUNED_TRIALS),
    )
    study.add_trials(
        optuna.trial.create_trial(
            state=TrialState.PRUNED if trial.pruned else TrialState.COMPLETE,
            value=trial.errors[-1],
            params=trial.drawn,
            distributions=_distributions(space),
            intermediate_values=dict(enumerate(trial.errors, 1)),
        )
        for trial in known
    )
    return study


def _distributions(space: Space) -> dict[str, BaseDistribution]:
    def of(part: dict[str, Any]) -> BaseDistribution:
        if "values" in part:
            return CategoricalDistribution(range(len(part["values"])))
        whole = isinstance(part["low"], int) and isinstance(part["high"], int)
        return (IntDistribution if whole else FloatDistribution)(**part)

    return {name: of(part) for name, part in space.items()}


def _value(part: dict[str, Any], drawn: float) -> Any:
    if "values" in part:
        return part["values"][drawn]
    rounded = min(max(float(f"{drawn:.4g}"), part["low"]), part["high"])
    return drawn if isinstance(drawn, int) else float(rounded)
