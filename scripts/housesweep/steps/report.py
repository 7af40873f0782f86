"""Write the report: one page that holds its figures, style and script."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import yaml

from housesweep.config.data import Data
from housesweep.config.schema import Validation
from housesweep.config.standard import Standard
from housesweep.files import write_text
from housesweep.plausibility import too_good_to_be_true
from housesweep.report.pages.areas import Areas
from housesweep.report.pages.cells import label
from housesweep.report.pages.claims import Claims
from housesweep.report.pages.comparison import leaderboard_lines, study_summary, ties_by_model
from housesweep.report.pages.markup import Picture, render
from housesweep.report.ratio_text import equity_sentence
from housesweep.report.words import cell_text, in_currency, money
from housesweep.stats.findings import Findings
from housesweep.stats.ratio_study import read_for_reader
from housesweep.stats.ratios import measures_under
from housesweep.steps.job import Job, read_json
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
    schema, standard = job.schema, Standard(**job.params.standard)
    ratios, errors = read_for_reader(job.input.ratio_study), pd.read_parquet(job.input.errors)
    prices = _prices(job, findings)
    level = prices["pricing"]["to_last_sale"] if prices["pricing"] else 1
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
        **prices,
        error={end: level * value for end, value in asdict(findings.winner_mae).items()},
        drivers=drivers,
        errors=_largest_errors(job, errors, telling),
        areas=Areas.of(errors, errors.attrs["district"], bool(schema.latitude), MAX_TABLE_ROWS),
        ratios=ratios.to_dict("records"),
        measures=measures_under(standard),
        equity=equity_sentence(ratios),
        schema=schema,
        source=data.source,
        label=partial(label, schema=schema),
        amount=lambda value: in_currency(money(value), schema.currency),
        data=data_summary(job),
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


def _prices(job: Job, findings: Findings) -> dict[str, Any]:
    found: dict[str, Any] = dict.fromkeys(["pricing", "houses", "houses_map", "roll"])
    if job.input.held_out:
        # A plain comparison should not wait for the pricing libraries to load.
        from housesweep.steps.report_pricing import houses_summary, pricing_summary, roll_summary

        found["pricing"] = pricing_summary(job, findings)
        if job.input.roll:
            found["roll"] = roll_summary(job)
        if job.input.houses and (not job.input.roll or job.params.config["data"].get("parcels")):
            found["houses"], found["houses_map"] = houses_summary(job)
    return found


def _largest_errors(job: Job, held_out: pd.DataFrame, columns: list[str]) -> list[dict[str, Any]]:
    schema, sales = job.schema, held_out[["sale", "price", "estimate"]].copy()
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


def _data(job: Job) -> dict[str, Any]:
    reasons = pd.read_csv(job.input.set_aside, usecols=["reason"])["reason"]
    return {
        "sales": len(job.prices),
        "set_aside": reasons.value_counts().to_dict(),
        "notes": read_json(job.input.ingest)["notes"],
    }
