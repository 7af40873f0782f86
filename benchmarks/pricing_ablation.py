"""What each member of the blend and each source of information is worth, inside the sales.

    python benchmarks/pricing_ablation.py CASE...

A case is a folder as for pricing.py; its truth file is not read. The latest seventh of the sales
is held out, or a random seventh if the case's `split` is `random`. The members get a fold's effort
and their prior weights. The output is a markdown table of how much the MAE rises without each.
"""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from housesweep.arrays import Array
from housesweep.config.catalogue import MEMBERS
from housesweep.config.data import Data
from housesweep.pricing.features import parcels, resales, trends
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.members import member_class
from housesweep.pricing.portfolio import fold_effort
from housesweep.tables.formats.read import read_table
from housesweep.tables.inference.address import propose_address
from housesweep.tables.ingest import ingest
from housesweep.tables.schema import Schema

HELD_OUT = 1 / 7
# Each source but the address is switched off by asking for more evidence than there can be.
THRESHOLDS = {
    "parcel order": (parcels, "EVIDENCE"),
    "earlier sales": (resales, "LEAST_PAIRS"),
    "local trends": (trends, "EVIDENCE"),
}
SOURCES = ["address", *THRESHOLDS]


@contextmanager
def without(source: str, schema: Schema) -> Iterator[Schema]:
    if source == "address":
        yield schema.model_copy(update={"address": []})
    else:
        with patch.object(*THRESHOLDS[source], np.inf):
            yield schema


def sources_in_use(preparer: Preparer) -> list[str]:
    ordered = preparer.parcels and preparer.parcels.ordered
    used = preparer.encoder.streets, ordered, preparer.resales, preparer.trends.trends
    return [source for source, found in zip(SOURCES, used, strict=True) if found]


def fit(
    sales: pd.DataFrame, houses: pd.DataFrame, schema: Schema
) -> tuple[Preparer, dict[str, Array]]:
    """The recipe, and each member's log prices for the houses."""
    preparer, features = Preparer.fit_transform(sales, schema, 0)
    target = np.log(sales[schema.target].to_numpy()) - features.market
    new, effort = preparer.transform(houses), fold_effort(len(sales))
    members = {name: member_class(name).fit(features, target, 0, effort) for name in MEMBERS}
    return preparer, {name: member.predict(new) + new.market for name, member in members.items()}


def ablate(case: Path) -> list[str]:
    roles = json.loads((case / "case.json").read_text("utf-8"))
    at_random = roles.pop("split", None) == "random" or "date" not in roles
    data = Data(path=str(case / "sales.parquet"), **roles)
    address = propose_address(read_table(data.sales_files[0], data, []), data)
    ingested = ingest(data.model_copy(update={"address": address}))
    table, schema = ingested.sales, ingested.schema
    order = (
        pd.Series(np.random.default_rng(0).random(len(table))) if at_random else table[data.date]
    )
    held_out = order >= order.quantile(1 - HELD_OUT)
    sales, houses = table[~held_out], table[held_out]

    def error(logs: dict[str, Array]) -> float:
        weights = [member_class(name).prior(len(sales)) for name in logs]
        blended = np.average(list(logs.values()), axis=0, weights=weights)
        return float(np.abs(np.exp(blended) - houses[schema.target]).mean())

    preparer, logs = fit(sales, houses, schema)
    errors = {name: error({n: logs[n] for n in logs if n != name}) for name in MEMBERS}
    for source in sources_in_use(preparer):
        with without(source, schema) as reduced:
            errors[source] = error(fit(sales, houses, reduced)[1])
    rises = {name: f"{found / error(logs) - 1:+.1%}" for name, found in errors.items()}
    return [case.name, f"{error(logs):,.0f}", *(rises.get(n, "") for n in (*MEMBERS, *SOURCES))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE")
    cases, header = parser.parse_args().cases, ["Case", "MAE", *MEMBERS, *SOURCES]
    print(f"| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}")
    with threadpool_limits(1):
        for case in cases:
            print(f"| {' | '.join(ablate(case))} |", flush=True)


if __name__ == "__main__":
    main()
