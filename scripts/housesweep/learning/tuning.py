"""One trial of an adaptive search: Optuna proposes it, and it races the best trial so far."""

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
from pydantic import BaseModel

from housesweep.arrays import Floats
from housesweep.config.catalogue import model_entry, price_column, tree_count
from housesweep.learning.fit_file import FitFile, FoldFit
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.fitting import fit_fold
from housesweep.learning.variants import Variant

RANDOM_TRIALS = 5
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
    # What it would score on all the folds, if it kept its gap to the trial that it raced.
    projected: float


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
    leader = min((t for t in known if not t.pruned), key=lambda t: t.errors[-1], default=None)
    drawn = _study(known, leader, space, stored).ask(_distributions(space)).params
    params = {name: _value(space[name], value) for name, value in drawn.items()}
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
        behind = leader is not None and _gap(errors, leader) > 0
        if pruned := behind and len(folds) < len(variants):
            break

    own = Trial(
        number=stored["trial"],
        drawn=drawn,
        params=params,
        errors=errors,
        pruned=pruned,
        projected=leader.errors[-1] + _gap(errors, leader) if leader else errors[-1],
    )
    told = [one.model_dump() for one in (*known, own)]
    stored = stored | {"params": spec.params, "trees": spec.trees, "history": told}
    kept = [] if pruned else [price_column(count) for count in spec.trees] or [price_column(None)]
    return FitFile.of_folds(stored, [fold.only(kept) for fold in folds])


def _gap(errors: list[float], leader: Trial) -> float:
    """Folds differ in difficulty, so a trial is set against the leader on those that it ran."""
    return errors[-1] - leader.errors[len(errors) - 1]


def _without_trees(stored: dict[str, Any]) -> tuple[Space, list[int]]:
    """Tree counts need no draw where one fit gives them all."""
    space = dict(stored["space"])
    anything = stored["params"] | dict.fromkeys(space, "any") | {"n_estimators": 1}
    if "n_estimators" not in space or not tree_count(model_entry(stored["model"]), anything):
        return space, []
    trees = space.pop("n_estimators")
    counts = trees.get("values") or np.geomspace(trees["low"], trees["high"], TREE_COUNTS).round()
    return space, sorted(set(map(int, counts)))


def _study(
    known: list[Trial], leader: Trial | None, space: Space, stored: dict[str, Any]
) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    seed = int(np.random.SeedSequence([stored["seed"], stored["trial"]]).generate_state(1)[0])
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(sampler=sampler)
    if leader is None:
        # The middle of a space is seldom bad, so it sets a bar that prunes from the start.
        study.enqueue_trial({name: _middle(part) for name, part in space.items()})
        return study
    study.add_trials(
        optuna.trial.create_trial(
            value=_gap(trial.errors, leader),
            params=trial.drawn,
            distributions=_distributions(space),
        )
        for trial in known
    )
    return study


def _middle(part: dict[str, Any]) -> float:
    if "values" in part:
        return len(part["values"]) // 2
    low, high = part["low"], part["high"]
    middle = float(np.clip((low * high) ** 0.5 if part["log"] else (low + high) / 2, low, high))
    return round(middle) if isinstance(low, int) and isinstance(high, int) else middle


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
