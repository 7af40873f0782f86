"""From a config to every task of the run."""

from dataclasses import asdict
from pathlib import Path

from housesweep.config.schema import Config
from housesweep.config.studies import expand
from housesweep.plan import paths
from housesweep.plan.fits import add_fits, add_variants
from housesweep.plan.graph import Graph
from housesweep.plan.pricing import add_model, add_portfolio
from housesweep.plan.report import add_report
from housesweep.plan.results import (
    add_claims,
    add_column_check,
    add_drivers,
    add_ratio_study,
    add_revalidation,
)
from housesweep.plan.tasks import Task


def build(config: Config) -> dict[str, Task]:
    cells, recipes = expand(config)
    graph = Graph()
    ingest = graph.add(
        "ingest",
        {"data": config.data.model_dump(mode="json", exclude_defaults=True)},
        after=[],
        outputs=[
            paths.SALES,
            paths.SOURCE_ROWS,
            paths.SET_ASIDE,
            paths.COLUMNS,
            paths.INGEST,
            paths.SHAPE,
        ],
        sources=list(map(Path, config.data.files)),
    )
    split = graph.add(
        "split",
        {"validation": config.validation.used_by(config.validation.method), "seed": config.seed},
        after=[ingest],
        outputs=[paths.FOLDS],
    )
    add_column_check(graph, config)
    variants = add_variants(graph, config, recipes)
    fits = add_fits(graph, config, cells, variants)
    portfolio, members = add_portfolio(graph, config, cells)
    graph.add(
        "leaderboard",
        {"cells": list(map(asdict, cells + portfolio)), "seed": config.seed},
        after=[ingest, split, *fits, *members],
        outputs=[paths.LEADERBOARD, paths.FOLD_SCORES, paths.FINDINGS],
        demand={"mb": 0.1 * len(cells), "seconds": 0.01 * len(cells) * config.validation.repeats},
    )
    add_model(graph, config)
    add_claims(graph, config, cells, variants)
    add_revalidation(graph, config, [*fits, *members])
    add_ratio_study(graph, config)
    add_drivers(graph, config)
    add_report(graph, config)
    return graph.tasks
