"""The tasks that fit the portfolio, blend it, save the model and price the houses."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from housesweep.config.names import slug
from housesweep.config.schema import Config, SavedRow
from housesweep.config.studies import Cell
from housesweep.errors import UserError, nearest_choice
from housesweep.plan import paths
from housesweep.plan.graph import Graph, existing_file
from housesweep.plan.resources import guessed_cells
from housesweep.plan.tasks import Task

# The name of the study, the recipe and the folder.
PRICING = "pricing"
BLEND = "blend"
ALL_SALES = "all"
# Each member's CPU seconds for a million cells of one split.
MEMBERS = {
    "kriged_linear": 0.5,
    "kernel": 10,
    "kriged_trees": 15,
    "neighbour_trees": 12,
    "network": 12,
}
SAVABLE = ("xgboost", "lightgbm", "linear", "ridge", "lasso", "elastic_net", "sgd")


def add_portfolio(
    graph: Graph, config: Config, studied: list[Cell]
) -> tuple[list[Cell], list[Task]]:
    """The leaderboard's rows for the members and the blend, and the tasks that fit them."""
    if config.pricing is None:
        return [], []
    if config.pricing.model:
        for cell in _candidates(config.pricing.model, studied):
            cell.to_save = True
        return [], []
    for name in [*config.studies, *config.recipes]:
        if slug(name).partition(".")[0] == PRICING:
            raise UserError(f"the name '{name}' is kept for the pricing section. Choose another.")
    splits = [*map(str, range(1, config.validation.splits + 1)), ALL_SALES]
    table = [graph.tasks["ingest"], graph.tasks["split"]]
    variants = [
        graph.add_named(
            "prepare_pricing",
            {"split": split, "seed": config.seed},
            table,
            partial(_variant_files, split),
            demand={"bytes": 60, "row_bytes": 1200, "mb": 100, "seconds": 8},
        )
        for split in splits
    ]
    fits = {
        member: graph.add_named(
            "member",
            {"model": member, "seed": config.seed},
            variants,
            _fit_files(member, ".parquet", ".zip"),
            demand={"bytes": 40, "row_bytes": 1000, "mb": 300, "seconds": cost * len(splits)},
        )
        for member, cost in MEMBERS.items()
    }
    spec = {
        "members": {member: task.outputs for member, task in fits.items()},
        "by_time": config.validation.method == "time",
    }
    fits[BLEND] = graph.add_named(
        "blend", spec, [*table, *fits.values()], _fit_files(BLEND, ".parquet")
    )
    cells = [
        Cell(PRICING, PRICING, model, {}, {"model": model}, fit=Path(task.outputs[0]).stem)
        for model, task in fits.items()
    ]
    cells[-1].to_save = True
    return cells, list(fits.values())


def _variant_files(split: str, digest: str) -> tuple[str, list[Path]]:
    stem = paths.VARIANTS / PRICING / f"split-{split}.{digest}"
    return split, [Path(f"{stem}.parquet"), Path(f"{stem}.zip")]


def _fit_files(model: str, *suffixes: str) -> Callable[[str], tuple[str, list[Path]]]:
    stem = paths.FITS / f"{PRICING}.{model}"
    return lambda digest: (model, [Path(f"{stem}.{digest}{suffix}") for suffix in suffixes])


def add_model(graph: Graph, config: Config) -> None:
    if config.pricing is None:
        return
    after = [graph.tasks["ingest"], graph.tasks["split"]]
    spec: dict[str, object] = {"by_time": config.validation.method == "time"}
    if config.pricing.model:
        after.append(graph.tasks["leaderboard"])
    else:
        variants = [task for task in graph.tasks.values() if task.rule == "prepare_pricing"]
        blend = graph.tasks[f"blend.{BLEND}"]
        spec |= {"variants": [task.outputs for task in variants], "blend": blend.outputs[0]}
        after += [*variants, *(graph.tasks[f"member.{name}"] for name in MEMBERS), blend]
    outputs = [paths.MODEL, paths.LAST_FOLD_MODEL, paths.HELD_OUT, paths.MARKET]
    model = graph.add("save_model", spec, after, outputs, demand={"bytes": 60, "seconds": 3})
    if config.pricing.houses:
        houses = existing_file(Path(config.pricing.houses))
        graph.add(
            "price",
            {"settings": config.houses_settings},
            [model, graph.tasks["check_columns"]],
            [paths.PRICED],
            sources=[houses],
            demand={"threads": 2, "mb": 200 + 60 * guessed_cells(houses) / 1e6, "seconds": 5},
        )


def _candidates(wanted: SavedRow, cells: list[Cell]) -> list[Cell]:
    for key in ("study", "recipe", "model"):
        name = getattr(wanted, key)
        if name is not None:
            choices = [getattr(cell, key) for cell in cells]
            if name not in choices:
                hint = nearest_choice(name, choices)
                raise UserError(f"pricing.model: no row has the {key} '{name}'. {hint}")
            cells = [cell for cell in cells if getattr(cell, key) == name]
    cells = [cell for cell in cells if wanted.params.items() <= cell.params.items()]
    if not cells:
        raise UserError(f"pricing.model: no row has the parameters {wanted.params}.")
    cells = [cell for cell in cells if cell.model in SAVABLE]
    if not cells:
        raise UserError(
            f"pricing.model: only these can be saved without a pickle: {', '.join(SAVABLE)}."
        )
    return cells
