"""Write the report: one page that holds its figures, style and script."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from housesweep.config.data import Data
from housesweep.config.schema import Validation
from housesweep.files import write_text
from housesweep.plausibility import too_good_to_be_true
from housesweep.report.pages.claims import Claims
from housesweep.report.pages.comparison import leaderboard_lines, study_summary, ties_by_model
from housesweep.report.pages.markup import Picture, render
from housesweep.report.words import cell_text
from housesweep.stats.findings import Findings, Row
from housesweep.stats.ratio_study import COLUMNS as RATIO_COLUMNS
from housesweep.stats.ratio_study import TIER
from housesweep.stats.ratios import MEASURES
from housesweep.steps.job import Job, read_json
from housesweep.steps.leaders import read_estimates
from housesweep.steps.report_data import data_summary
from housesweep.tables.records import short_names

MAX_TABLE_ROWS = 300
LARGEST_ERRORS = 10


def run(job: Job) -> None:
    findings, config = Findings.read(job.input.findings), job.params.config
    data, lines = Data(**config["data"]), leaderboard_lines(findings)
    drivers, validations = (
        read_json(files[0]) if files else None
        for files in (job.input.drivers, job.input.validations)
    )
    telling = [curve["name"] for curve in drivers["curves"]] if drivers else []
    page = render(
        "report.html",
        findings=findings,
        lines=lines,
        too_good=too_good_to_be_true(lines[0].row.scores["mdape"]),
        max_lines=MAX_TABLE_ROWS,
        ties=ties_by_model(lines),
        studies=[study_summary(findings, *study) for study in job.params.studies],
        pictures=_pictures(job),
        claims=_claims(job),
        validation=Validation(**config.get("validation", {})),
        validations=validations,
        pricing=_pricing(job, findings),
        drivers=drivers,
        errors=_largest_errors(job, findings.chosen, telling),
        ratios=_ratios(job.input.ratio_study),
        measures=MEASURES,
        tier=TIER,
        schema=job.schema,
        data=data_summary(job),
        source=data.source,
        config=config,
        config_text=yaml.safe_dump(
            config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
        ),
        sha256=", ".join(read_json(job.input.checksums).values()),
        versions=job.params.versions,
    )
    write_text(page, job.output.report)


def _pictures(job: Job) -> dict[str, Picture]:
    files = {file.stem: file for file in job.input.figures if file.suffix == ".png"}
    return {
        name: Picture.of(files[name].read_bytes(), **texts)
        for gallery in job.input.galleries
        for name, texts in read_json(gallery).items()
    }


def _claims(job: Job) -> Claims | None:
    tables = list(map(pd.read_csv, job.input.claims))
    return Claims.of(tables[0], tables[1], job.params.papers) if tables and len(tables[0]) else None


def _pricing(job: Job, findings: Findings) -> object:
    if not job.input.held_out:
        return None
    # A plain comparison should not wait for the pricing libraries to load.
    from housesweep.steps.report_pricing import pricing_summary

    return pricing_summary(job, findings)


def _largest_errors(job: Job, chosen: Row, columns: list[str]) -> list[dict[str, Any]]:
    schema, sales = job.schema, job.held_out()
    sales = sales.assign(estimate=read_estimates(job.input.leaders, chosen)).drop_duplicates("sale")
    sales["error"] = np.abs(np.log(sales["estimate"] / sales["price"]))
    worst = sales.nlargest(LARGEST_ERRORS, "error")
    names = [name for name in (schema.id, schema.date, *columns) if name]
    facts = job.sales([schema.target, *names]).iloc[worst["sale"]]
    origins = pd.read_parquet(job.input.source_rows)
    files = short_names(origins["file"].unique())
    return [
        {"file": files[origin["file"]], "row": origin["row"], "price": price, "estimate": estimate}
        | {"facts": {name: cell_text(known[name]) for name in names}}
        for origin, price, estimate, known in zip(
            origins.iloc[worst["sale"]].to_dict("records"),
            worst["price"],
            worst["estimate"],
            facts.to_dict("records"),
            strict=True,
        )
    ]


def _ratios(file: Path) -> list[dict[Any, Any]]:
    # A district may be called NA or 007.
    texts = dict.fromkeys(["group", "by", "outside_guidance", "note"], str)
    blanks = {name: [""] for name in RATIO_COLUMNS if name not in texts}
    study = pd.read_csv(file, dtype=texts, keep_default_na=False, na_values=blanks)
    return study.to_dict("records")
