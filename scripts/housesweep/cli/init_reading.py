"""What `init` reads, and the settings that it proposes from that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables import names
from housesweep.tables.formats.read import read_head
from housesweep.tables.houses import Houses, MissingColumnsError, read_houses
from housesweep.tables.inference.address import propose_address
from housesweep.tables.inference.columns import ROLES
from housesweep.tables.inference.deeds import BOOK, DEED
from housesweep.tables.inference.guesses import guessed_settings
from housesweep.tables.inference.proposals import marked_sales, with_roles
from housesweep.tables.ingest import Ingested, ingest_table
from housesweep.tables.parcels.join import Joined
from housesweep.tables.parcels.unjoined import check_not_a_roll
from housesweep.tables.records import Records
from housesweep.tables.sources import read_sales
from housesweep.tables.validity.screening import Reason
from housesweep.tables.validity.to_review import Concern

DOUBTFUL = (Reason.TOKEN_PRICE, Reason.PLACEHOLDER_PRICE, Concern.HIGH, Concern.LOW)
# Of the houses: the share that may have a value, and how many would, were they like the sales.
NEARLY_NONE, LEAST_EXPECTED = 0.1, 5


@dataclass(frozen=True)
class Project:
    data: Data
    guessed: set[str]
    table: Records
    ingested: Ingested
    houses: pd.DataFrame | None
    notes: list[str]


def read_project(given: Data, houses_path: str | None) -> Project:
    table, data = read_sales(given)
    data = with_roles(table, data)
    data = data.model_copy(update={"address": propose_address(table, data)})
    guessed = {key for key in ROLES if getattr(data, key) != getattr(given, key) is None}
    notes: list[str] = []
    if houses_path is not None and data.parcels is None:
        notes += check_not_a_roll(table, data, houses_path)
    ingested = ingest_table(table, data)
    amended = _without_marked_sales(table, data, ingested, notes)
    amended = _without_paperwork(table, amended, ingested, houses_path, notes)
    if amended != data:
        data, ingested = amended, ingest_table(table, amended)
    houses = None if houses_path is None else _read_houses(houses_path, data, ingested)
    if houses and (amended := _without_unknown(data, ingested, houses, notes)) != data:
        data, ingested = amended, ingest_table(table, amended)
    data = data.model_copy(update=guessed_settings(table, data, ingested.schema))
    return Project(data, guessed, table, ingested, houses.table if houses else None, notes)


def _without_marked_sales(table: Records, data: Data, ingested: Ingested, notes: list[str]) -> Data:
    doubtful = np.zeros(len(table), dtype=bool)
    for listed in (ingested.set_aside, ingested.to_review):
        doubtful[listed.index[listed["reason"].isin(DOUBTFUL)]] = True
    rules = marked_sales(table, data, doubtful)
    notes += [
        f"'{name}' marks sales that are not market sales, so `keep` in config.yaml excludes "
        f"{', '.join(rule.exclude)}. Delete that rule to use them."
        for name, rule in rules.items()
    ]
    # A house that has not been sold has no such mark.
    ignore = list(dict.fromkeys([*data.ignore, *rules]))
    return data.model_copy(update={"keep": data.keep | rules, "ignore": ignore})


def _without_paperwork(
    table: Records, data: Data, ingested: Ingested, houses_path: str | None, notes: list[str]
) -> Data:
    """Beside a roll, what only the deeds say is unknown for a parcel that has not been sold."""
    if not isinstance(table, Joined):
        return data
    features = [c for c in ingested.schema.columns if c.role == "feature"]
    own = [
        c
        for c in features
        if c.name in table.own.columns and not names.match_column(c.name, table.in_both)
    ]
    if houses_path is not None:
        known = read_head(houses_path, data.for_other_file(), [str(data.id)]).columns
        lacking = [c.name for c in own if names.match_column(c.name, known) is None]
    elif 2 * len(own) <= len(features):
        lacking = [c.name for c in own if c.type != "number" or _is_paperwork(c.name)]
    else:
        lacking = []
    lacking = [name for name in lacking if name not in (*data.ignore, *data.address)]
    if lacking:
        notes.append(
            f"`ignore` lists what only the sales have, so that any parcel of {data.parcels} can be "
            f"priced: {', '.join(lacking)}."
        )
    return data.model_copy(update={"ignore": [*data.ignore, *lacking]})


def _is_paperwork(name: str) -> bool:
    return names.hints(DEED, name) or names.hints(BOOK, name)


def _without_unknown(data: Data, ingested: Ingested, houses: Houses, notes: list[str]) -> Data:
    """A column that the sales have and the houses lack is often known only after the sale."""
    filled = (houses.table.notna() | houses.unreadable).mean()
    chosen = {*data.address, *data.numeric, *data.categorical, *data.allow_leaks}
    unknown = []
    for column in ingested.schema.predictors:
        if column.role == "feature" and column.name in filled and column.name not in chosen:
            in_sales, in_houses = ingested.sales[column.name].notna().mean(), filled[column.name]
            expected = in_sales * len(houses.table)
            if in_houses <= min(NEARLY_NONE, in_sales / 5) and expected >= LEAST_EXPECTED:
                unknown.append(column.name)
                notes.append(
                    f"'{column.name}' is blank for {1 - in_houses:.0%} of the houses and for "
                    f"{1 - in_sales:.0%} of the sales, so `ignore` in config.yaml lists it. Take "
                    "it out if you can fill it in."
                )
    return data.model_copy(update={"ignore": [*data.ignore, *unknown]})


def _read_houses(path: str, data: Data, ingested: Ingested) -> Houses:
    schema = ingested.schema
    needed = [column.name for column in schema.predictors]
    try:
        return read_houses(path, schema, data.for_other_file(), needed, data.parcels)
    except MissingColumnsError as error:
        raise UserError(
            f"{error} Or leave a column that is unknown before a sale out of the model, with "
            "--ignore."
        ) from None
