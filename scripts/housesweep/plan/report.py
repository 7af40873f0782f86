"""The tasks that draw the figures and write the report."""

import platform
from pathlib import Path
from typing import Any

from housesweep import __version__
from housesweep.config.names import digest, slug
from housesweep.config.schema import Config
from housesweep.plan import paths
from housesweep.plan.digests import file_digest
from housesweep.plan.graph import Graph
from housesweep.plan.tasks import Task

TEMPLATES = paths.PACKAGE / "report" / "pages" / "templates"
# Each figure rule lists what it drew here, with the captions, for the report to read.
GALLERIES = paths.STATE / "galleries"
# The results that the report shows when the run has them.
OPTIONAL = ("claims", "revalidate", "save_model", "price", "drivers")
# These steps read a sample of the rows or a few columns, never the whole table.
DEMAND = {"bytes": 0, "row_bytes": 300, "seconds": 0.5}


def add_report(graph: Graph, config: Config) -> None:
    ingest, leaderboard = graph.tasks["ingest"], graph.tasks["leaderboard"]
    cells = leaderboard.spec["cells"]
    names = figure_names(list(dict.fromkeys(cell["study"] for cell in cells)))
    demand = DEMAND | {"mb": 0.05 * len(cells)}

    def add_figures(rule: str, spec: dict[str, Any], after: list[Task]) -> Task:
        return graph.add(rule, spec, after, [GALLERIES / f"{rule}.json"], demand=demand)

    figures = [
        add_figures("data_figures", {}, [ingest]),
        add_figures("study_figures", {"names": names}, [leaderboard]),
        add_figures("model_figures", {}, [leaderboard]),
    ]
    if config.pricing:
        learned = [graph.tasks["save_model"], graph.tasks["drivers"]]
        figures.append(add_figures("pricing_figures", {}, learned))
    optional = [graph.tasks[rule] for rule in OPTIONAL if rule in graph.tasks]
    spec = {
        "galleries": [task.outputs[0] for task in figures],
        "studies": [[study, _title(study, config), name] for study, name in names.items()],
        "has": [task.rule for task in optional],
        "papers": graph.tasks["claims"].spec["claims"]["papers"] if "claims" in graph.tasks else {},
        "pricing": _pricing(graph, config) if config.pricing else None,
        "config": portable_config(config, has_claims="claims" in graph.tasks),
        "sha256": ingest.spec["sha256"][0],
        "libraries": _libraries(graph),
        "templates": digest([file_digest(f) for f in sorted(TEMPLATES.rglob("*.*"))]),
    }
    after = [leaderboard, graph.tasks["ratio_study"], *figures, *optional]
    graph.add("report", spec, after, [paths.REPORT], demand=demand)


def figure_names(studies: list[str]) -> dict[str, str]:
    """A name that has to be changed to be a file's, and then clashes, gets its digest."""
    slugs = [slug(study) for study in studies]
    return {
        study: f"study-{plain}" + f"-{digest(study)}" * (plain != study and slugs.count(plain) > 1)
        for study, plain in zip(studies, slugs, strict=True)
    }


def portable_config(config: Config, has_claims: bool) -> dict[str, Any]:
    """What the user set, as it could be written again, and without their machine's folders."""
    written = config.model_dump(mode="json", exclude_unset=True)
    for study in written.get("studies", {}).values():
        study["models"] = [
            {model: params} if params else model
            for named in study["models"]
            for model, params in named.items()
        ]
        space = (study.get("search") or {}).get("space", {})
        space |= {name: dimension.get("values", dimension) for name, dimension in space.items()}
    if not has_claims:
        written.pop("claims", None)
    files = ((written["data"], "path"), (written.get("pricing"), "houses"), (written, "claims"))
    for section, key in files:
        if section and section.get(key) and Path(section[key]).is_absolute():
            section[key] = Path(section[key]).name
    return written


def _pricing(graph: Graph, config: Config) -> dict[str, Any]:
    return {
        "area": config.validation.area or config.report.ratios_by,
        "has_houses": "price" in graph.tasks,
    }


def _title(study: str, config: Config) -> str:
    if study not in config.studies:
        return "The pricing blend and its members"
    return config.studies[study].title or study


def _libraries(graph: Graph) -> dict[str, str]:
    used = {
        name: version
        for task in graph.tasks.values()
        for key, versions in task.spec.items()
        if key.endswith("versions")
        for name, version in versions.items()
        if name != "code"
    }
    ours = {"housesweep": __version__, "Python": platform.python_version()}
    return ours | dict(sorted(used.items()))
