"""Measure what drives prices, with the model as trained on the last fold.

drivers.json has `houses` (how many held-out sales were used), `importances` (largest first) and
`curves`: see explain/importance.py.
"""

import json
from dataclasses import asdict

from housesweep.explain.factors import factors_of
from housesweep.explain.importance import importances, price_curve, sample_houses
from housesweep.files import write_text
from housesweep.pricing.model import Model
from housesweep.steps.job import Job

CURVES = 4


def run(job: Job) -> None:
    model, (*_, fold) = Model.load(job.input.model), job.folds
    target, factors = model.schema.target, factors_of(model)
    sales = job.sales([target, *(name for factor in factors for name in factor.columns)])
    houses = sample_houses(sales.iloc[fold.held_out], factors, job.params.seed)
    ranked = importances(model.estimate, houses, houses[target].to_numpy(), factors)
    columns = [
        sales[found.name].iloc[fold.train]
        for found in ranked
        if found.kind == "column" and found.rise > 0 and sales[found.name].dtype.kind != "M"
    ][:CURVES]
    drivers = {
        "houses": len(houses),
        "importances": list(map(asdict, ranked)),
        "curves": [asdict(price_curve(model.estimate, houses, column)) for column in columns],
    }
    write_text(json.dumps(drivers, indent=1, ensure_ascii=False), job.output.drivers)
