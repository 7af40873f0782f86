"""The tasks that study the leaderboard, and the early check of what they will need."""

from pathlib import Path

from housesweep.config.claims import ClaimsFile
from housesweep.config.schema import Config
from housesweep.config.studies import Cell
from housesweep.plan import paths
from housesweep.plan.digests import file_digest
from housesweep.plan.graph import Graph, existing_file
from housesweep.plan.pricing import MEMBERS
from housesweep.plan.tasks import Task


def add_column_check(graph: Graph, config: Config) -> None:
    houses = [Path(config.pricing.houses)] if config.pricing and config.pricing.houses else []
    named = {"report.ratios_by": config.report.ratios_by, "validation.area": config.validation.area}
    columns = {key: column for key, column in named.items() if column}
    if not houses and not columns:
        return
    spec = {"columns": columns, "settings": config.houses_settings}
    check = graph.add("check_columns", spec, [graph.tasks["ingest"]], [], sources=houses)
    # Fits that are all still to come wait for it, but a change to it must make none stale.
    if not (split := graph.tasks["split"]).is_done:
        split.inputs += check.products


def add_claims(graph: Graph, config: Config, cells: list[Cell], variants: dict[str, Task]) -> None:
    """Only for the table that the papers used, and folds that hold every house out at random."""
    if config.claims is None or config.validation.method != "kfold":
        return
    declared = ClaimsFile.read(existing_file(Path(config.claims)))
    if declared.data_sha256 != file_digest(Path(config.data.sales_files[0])):
        return
    fenced = {
        cell.recipe: variants[cell.recipe]
        for cell in cells
        for quantity in declared.outlier_protocol
        if quantity.matches(cell.study, cell.recipe, cell.model, cell.params)
    }
    spec = {
        "claims": declared.model_dump(exclude_defaults=True),
        "variants": {recipe: task.outputs for recipe, task in fenced.items()},
        "seed": config.seed,
    }
    after = [graph.tasks["leaderboard"], *fenced.values()]
    graph.add("claims", spec, after, [paths.CLAIMS, paths.OUTLIER_PROTOCOL])


def add_revalidation(graph: Graph, config: Config, fits: list[Task]) -> None:
    if not config.validation.compare:
        return
    methods = [method for method in config.possible_methods if method != "holdout"]
    spec = {
        "validations": [config.validation.used_by(method) for method in methods],
        "scored_already": config.validation.method,
        "seed": config.seed,
    }
    # The winner is not known yet, so ask for enough to refit the dearest of them.
    names = {name for fit in fits for name in fit.demand}
    demand = {name: max(fit.demand.get(name, 0) for fit in fits) for name in names}
    repeated = len(methods) * (len(MEMBERS) if config.pricing else 1)
    demand |= {"seconds": demand["seconds"] * repeated, "bytes": demand["bytes"] * 4}
    graph.add("revalidate", spec, [graph.tasks["leaderboard"]], [paths.VALIDATIONS], demand=demand)


def add_drivers(graph: Graph, config: Config) -> None:
    if config.pricing:
        after = [graph.tasks[rule] for rule in ("ingest", "split", "save_model")]
        demand = {"bytes": 40, "mb": 200.0}
        graph.add("drivers", {"seed": config.seed}, after, [paths.DRIVERS], demand=demand)


def add_ratio_study(graph: Graph, config: Config) -> None:
    spec = {"by": config.report.ratios_by or config.validation.area}
    after = [graph.tasks["leaderboard"]]
    if spec["by"]:
        after.append(graph.tasks["check_columns"])
    graph.add("ratio_study", spec, after, [paths.RATIO_STUDY])
