"""Write the report: one page that holds its figures, style and script."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from housesweep.config.schema import Validation
from housesweep.files import write_text
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.report.pages.claims import Claims
from housesweep.report.pages.comparison import leaderboard_lines, study_summary, ties_by_model
from housesweep.report.pages.markup import Picture, render
from housesweep.report.words import cell_text
from housesweep.stats.findings import Findings, Row
from housesweep.stats.ratio_study import COLUMNS as RATIO_COLUMNS
from housesweep.stats.ratio_study import TIER
from housesweep.stats.ratios import MEASURES
from housesweep.steps.stored import read_estimates, read_held_out, read_sales, read_schema
from housesweep.tables.schema import Schema

MAX_TABLE_ROWS = 300
WORST_MISSES = 10


def run(task: Task, threads: int) -> None:
    spec, findings, schema = task.spec, Findings.read(paths.FINDINGS), read_schema()
    lines, config = leaderboard_lines(findings), spec["config"]
    drivers = _json(paths.DRIVERS) if "drivers" in spec["has"] else None
    telling = [curve["name"] for curve in drivers["curves"]] if drivers else []
    page = render(
        "report.html",
        findings=findings,
        lines=lines,
        max_lines=MAX_TABLE_ROWS,
        ties=ties_by_model(lines),
        studies=[study_summary(findings, *study) for study in spec["studies"]],
        pictures=_pictures(spec["galleries"]),
        claims=_claims(spec["papers"]) if "claims" in spec["has"] else None,
        validation=Validation(**config.get("validation", {})),
        validations=_json(paths.VALIDATIONS) if "revalidate" in spec["has"] else None,
        pricing=_pricing(spec["pricing"], findings, schema),
        drivers=drivers,
        misses=_worst_misses(findings.chosen, schema, telling),
        ratios=_ratios(),
        measures=MEASURES,
        tier=TIER,
        schema=schema,
        data=_data(),
        config=config,
        config_text=yaml.safe_dump(
            config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
        ),
        sha256=spec["sha256"],
        versions=spec["libraries"],
    )
    write_text(page, paths.REPORT)


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _pictures(galleries: list[str]) -> dict[str, Picture]:
    return {
        Path(file).stem: Picture.of(Path(file).read_bytes(), **texts)
        for gallery in galleries
        for file, texts in _json(Path(gallery)).items()
    }


def _claims(papers: dict[str, str]) -> Claims:
    return Claims.of(pd.read_csv(paths.CLAIMS), pd.read_csv(paths.OUTLIER_PROTOCOL), papers)


def _pricing(spec: dict[str, Any] | None, findings: Findings, schema: Schema) -> object:
    if spec is None:
        return None
    # A plain comparison should not wait for the pricing libraries to load.
    from housesweep.steps.report_pricing import pricing_summary

    return pricing_summary(spec, findings, schema)


def _worst_misses(chosen: Row, schema: Schema, columns: list[str]) -> list[dict[str, Any]]:
    sales = read_held_out().assign(estimate=read_estimates(chosen.fit, chosen.column))
    sales = sales.drop_duplicates("sale")
    sales["miss"] = np.abs(np.log(sales["estimate"] / sales["price"]))
    worst = sales.nlargest(WORST_MISSES, "miss")
    names = [name for name in (schema.id, schema.date, *columns) if name]
    facts = read_sales([schema.target, *names]).iloc[worst["sale"]]
    rows = pd.read_parquet(paths.SOURCE_ROWS)["row"].iloc[worst["sale"]]
    return [
        {"row": row, "price": price, "estimate": estimate}
        | {"facts": {name: cell_text(known[name]) for name in names}}
        for row, price, estimate, known in zip(
            rows, worst["price"], worst["estimate"], facts.to_dict("records"), strict=True
        )
    ]


def _ratios() -> list[dict[Any, Any]]:
    # A district may be called NA or 007.
    texts = dict.fromkeys(["group", "by", "outside_guidance", "note"], str)
    blanks = {name: [""] for name in RATIO_COLUMNS if name not in texts}
    study = pd.read_csv(paths.RATIO_STUDY, dtype=texts, keep_default_na=False, na_values=blanks)
    return study.to_dict("records")


def _data() -> dict[str, Any]:
    reasons = pd.read_csv(paths.SET_ASIDE, usecols=["reason"])["reason"]
    return {
        "sales": _json(paths.SHAPE)["rows"],
        "set_aside": reasons.value_counts().to_dict(),
        "notes": _json(paths.INGEST)["notes"],
    }
