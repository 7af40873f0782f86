"""Write the report: one page that holds its figures, style and script."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from housesweep.files import write_text
from housesweep.plan import paths
from housesweep.plan.config import Validation
from housesweep.plan.tasks import Task
from housesweep.report.claims import Claims
from housesweep.report.comparison import leaderboard_lines, study_summary, ties_by_model
from housesweep.report.markup import Picture, render
from housesweep.stats.findings import Findings
from housesweep.stats.ratio_study import COLUMNS as RATIO_COLUMNS
from housesweep.stats.ratios import MEASURES
from housesweep.steps.stored import read_schema

MAX_TABLE_ROWS = 300


def run(task: Task, threads: int) -> None:
    spec, findings = task.spec, Findings.read(paths.FINDINGS)
    lines, config = leaderboard_lines(findings), spec["config"]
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
        ratios=_ratios(),
        measures=MEASURES,
        schema=read_schema(),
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
