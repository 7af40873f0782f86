"""Gathering what the report says about the saved model, the priced houses and the roll."""

from typing import Any

import pandas as pd

from housesweep.config.catalogue import MEMBERS
from housesweep.config.schema import Roll
from housesweep.learning.fit_file import FitFile
from housesweep.pricing.intervals import COVERAGE
from housesweep.report.pages.coverage import Coverage, by_tier
from housesweep.report.pages.listing import Listing
from housesweep.report.pages.map_layer import MapLayer
from housesweep.report.ratio_text import chasing_verdict
from housesweep.roll import changes
from housesweep.roll.equity import FEWEST_SALES
from housesweep.stats.chasing import Finding
from housesweep.stats.findings import Findings
from housesweep.stats.ratio_study import read_for_reader
from housesweep.stats.ratios import cod, measures_under, prb, prd
from housesweep.steps.job import Job, read_json


def pricing_summary(job: Job, findings: Findings) -> dict[str, Any]:
    row, held_out = findings.chosen, pd.read_parquet(job.input.held_out[0])
    weights = FitFile.read(job.input.leaders).spec.get("weights", {})
    plain, equitable = (_effect(held_out, name) for name in ("plain", "equitable"))
    # The saved model is flattered by its choice only if it was chosen for winning.
    won = (row.fit, row.column) == (findings.winner.fit, findings.winner.column)
    correction = findings.winner_mae.value / row.mae if won and row.mae else 1
    ranges = held_out.drop_duplicates("sale")
    return {
        "row": row,
        "members": [
            (member, weights[member.model], MEMBERS[member.model].description)
            for member in findings.ranked
            if member.study == row.study and member.model in weights
        ],
        "target": COVERAGE,
        "overall": Coverage.of("All", ranges),
        "tiers": by_tier(ranges),
        "error": correction * _effect(held_out, "estimate")["mae"],
        "to_last_sale": plain["mae"] / row.mae if row.mae else 1,
        "equity": (plain, equitable) if len(ranges) > FEWEST_SALES and plain["mae"] else None,
        "is_equitable": job.params.config["pricing"].get("equity", False),
        "notices": held_out.attrs["notices"],
    }


def _effect(held_out: pd.DataFrame, column: str) -> dict[str, float]:
    factors = held_out["to_last_sale"].to_numpy()
    price, estimate = (held_out[name].to_numpy() * factors for name in ("price", column))
    measures = {measure.__name__: float(measure(price, estimate)) for measure in (prb, prd, cod)}
    return measures | {"mae": float(abs(estimate - price).mean())}


def houses_summary(job: Job) -> tuple[Listing, MapLayer | None]:
    houses = pd.read_parquet(job.input.houses[0])
    source = job.params.config["pricing"]["houses"]
    return Listing.of(houses, source, 0.25 if job.input.roll else 1), _changes_map(
        job, houses, "house"
    )


def roll_summary(job: Job) -> dict[str, Any]:
    parcels, study, summary = job.input.roll
    config, roll, found = job.params.config, pd.read_parquet(parcels), read_json(summary)
    terms, chasing = Roll(**config["roll"]), {}
    for name, tests in found["chasing"].items():
        findings = [Finding(**test) for test in tests]
        chasing[name] = chasing_verdict(findings), [f.detail for f in findings if f.is_sign]
    tables = {
        "by_district": changes.by_district,
        "by_decile": changes.by_decile,
        "by_sold": changes.sold_and_unsold,
    }
    return {
        "terms": terms,
        "listing": Listing.of(roll, config["data"].get("parcels") or config["pricing"]["houses"]),
        "map": _changes_map(job, roll, "parcel"),
        "value": roll["value"].sum(),
        "totals": changes.totals(roll, terms.large_change),
        **{key: by(roll, terms.large_change).to_dict("records") for key, by in tables.items()},
        "ratios": read_for_reader(study).to_dict("records"),
        "measures": measures_under(terms),
        "since": pd.Timestamp(found["since"]),
        "chasing": chasing,
    }


def _changes_map(job: Job, houses: pd.DataFrame, noun: str) -> MapLayer | None:
    return MapLayer.of(houses.assign(share=houses["change"]), bool(job.schema.latitude), noun)
