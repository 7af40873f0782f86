"""The rules in their order. They are gross, because they see every row."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.data import Data
from housesweep.tables.formats.cells import Cells
from housesweep.tables.formats.limits import MIN_SALES
from housesweep.tables.parcels.join import Joined
from housesweep.tables.schema import Buildings
from housesweep.tables.validity.bulk import Shared, screen_bulk
from housesweep.tables.validity.dates import screen_dates, screen_undated
from housesweep.tables.validity.keep import passes
from housesweep.tables.validity.lots import screen_lots, years_built
from housesweep.tables.validity.prices import Amounts, screen_fillers, screen_slips, screen_unpriced
from housesweep.tables.validity.repeats import properties, screen_repeats
from housesweep.tables.validity.review import Decisions, read_decisions
from housesweep.tables.validity.rough import Rough, rough_prices
from housesweep.tables.validity.sales import Sales
from housesweep.tables.validity.screening import Reason, Screen


@dataclass(frozen=True)
class Validated:
    rough: Rough | None = None
    # How the rows of several buildings became one sale, and each row's other floor area.
    buildings: Buildings | None = None
    other_area: Floats | None = None


def screen_unusable(
    sales: Sales, data: Data, notes: list[str], needs_dates: bool = True
) -> tuple[Screen, Decisions]:
    """Set aside what the user rules out, and what no model could learn from."""
    table = sales.table
    has_cells = table.filled_per_row() > 0
    if not has_cells.all():
        notes.append(f"Empty rows were skipped: {(~has_cells).sum():,}.")
    screen = Screen(has_cells, table.origins)
    decisions = read_decisions(data.review, sales) if data.review else Decisions.none(len(table))
    screen.kept = decisions.keep
    screen.set_aside(
        table.broken,
        Reason.BROKEN,
        evidence=lambda _: "it does not line up with the header",
        even_if_kept=True,
    )
    screen.set_aside(
        decisions.drop,
        Reason.DROPPED,
        evidence=lambda row: f"by row {decisions.line[row]} of the review file",
    )
    for name, rule in data.keep.items():
        cells = table.columns[name]
        kept = passes(rule, cells, sales.columns[name], notes)
        if isinstance(table, Joined) and name in table.roll.columns:
            kept |= ~table.found
        screen.set_aside(~kept, Reason.NOT_KEPT, partial(_holds, name, cells))
    screen_unpriced(screen, table.columns[data.target], sales.columns[data.target])
    if isinstance(table, Joined) and data.id:
        screen.set_aside(
            ~table.found, Reason.NO_PARCEL, partial(_holds, data.id, table.columns[data.id])
        )
    if data.date and sales.days is not None and needs_dates:
        screen_undated(screen, table.columns[data.date], sales.days)
    if data.date and data.until:
        late = sales.columns[data.date].values.dt.normalize() > pd.Timestamp(data.until)
        when = table.columns[data.date].text
        screen.set_aside(late.to_numpy(), Reason.TOO_LATE, when, even_if_kept=True)
    if unusable := int((decisions.keep & ~screen.in_use).sum()):
        notes.append(
            f"Rows that the review file keeps, but that lack a price or a date: {unusable:,}."
        )
    return screen, decisions


def _holds(name: str, cells: Cells, row: int) -> str:
    return f"{name} is {cells.text(row) or 'blank'}"


def validate(
    screen: Screen,
    sales: Sales,
    data: Data,
    decisions: Decisions,
    notes: list[str],
    estimate: str | None = None,
) -> Validated:
    """Set aside the rows that are not market sales of the property that they describe.

    Prices are judged by the schema's predictors, so leaks must be out of it: a price per square
    foot would vouch for any price. A ratio study has an `estimate` to judge them by.
    """
    if not data.validate_sales or not screen.in_use.any():
        return Validated()
    schema, cells = sales.schema, sales.table.columns
    if schema.date and sales.days is not None:
        screen_dates(screen, cells[schema.date], sales.days, sales.prices)
    parcels = properties(sales, screen.in_use, notes)
    buildings, other_area = screen_repeats(screen, sales, parcels, decisions.singly)

    amounts = Amounts(sales.prices, screen.in_use)
    shared = Shared.count(sales, parcels)
    built = years_built(sales, data.year_built)
    trusted = amounts.plausible
    for suspect in (shared.suspect, built > sales.years, built == sales.years):
        if (trusted & ~suspect).sum() >= max(MIN_SALES, trusted.sum() / 10):
            trusted = trusted & ~suspect
    names = [column.name for column in schema.predictors] + ([estimate] if estimate else [])
    features = pd.DataFrame({name: sales.columns[name].values for name in names}, copy=False)
    places = [axes for axes in (schema.coordinates, schema.date and (schema.date,)) if axes]
    logs = np.log(np.where(sales.prices > 0, sales.prices, np.nan))
    rough = rough_prices(features, places, logs, trusted, screen.in_use)
    if estimate:
        # A price ten times its estimate may be the estimate's fault, which the study must count.
        rough = replace(rough, ordinary=np.zeros(len(logs), dtype=bool))

    screen_fillers(screen, cells[schema.target], amounts, rough, sales.days)
    screen_bulk(screen, sales, shared, rough)
    screen_lots(screen, sales, built, rough)
    screen_slips(screen, cells[schema.target], amounts, rough)
    return Validated(rough, buildings, other_area)
