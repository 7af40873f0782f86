"""One sale on several rows: a plain copy, or a row for each owner or each building."""

import re
from collections.abc import Iterator

import numpy as np

from housesweep.arrays import Floats, Integers, Mask
from housesweep.tables import names
from housesweep.tables.formats.cells import matches
from housesweep.tables.grouping import first, group
from housesweep.tables.inference.types import ROW_NUMBER
from housesweep.tables.parcels.buildings import find_floor_area, main_buildings
from housesweep.tables.parcels.ids import identified
from housesweep.tables.schema import Buildings
from housesweep.tables.validity.sales import Sales
from housesweep.tables.validity.screening import Reason, Screen

# Above this share of look-alike sales, rows that are identical arise by chance as well.
LOOK_ALIKE_SHARE = 0.01
RECORD = re.compile(r"^(record|row|object|line|serial|index|fid|oid)")
PLACE = re.compile(
    r"add?r|street|\b(unit|apt|apartment|flat|lot|door)\b|stra(ss|ß)e|direcci|indiriz"
)
DOOR = re.compile(r"(street|house|st|unit|apt|apartment) ?(no|nr|num|number)$")
PARTY = re.compile(r"owner|buyer|seller|mail|grant(or|ee)")
NUMBER_FIRST, NUMBER_LAST = r"^\d+\pL?,? +\pL{2}", r"^\pL[\pL .'-]{4,},? \d+\pL?($|,)"


def properties(sales: Sales, used: Mask, notes: list[str]) -> Integers:
    """A number for each property: by its id, else by its address, else by all that describes it."""
    known = np.zeros(len(used), dtype=bool)
    numbers = np.arange(len(used))
    kept = 0
    for by_id, named, codes in _identities(sales, used):
        rows = named & ~known
        occasions = group(codes, sales.day_codes)[rows & used]
        deals = len(np.unique(group(occasions, sales.prices[rows & used])))
        repeats, look_alikes = len(occasions) - deals, deals - len(np.unique(occasions))
        # Flats of one type in one block do sell in the same month, now and then for the same price.
        if by_id or look_alikes <= max(LOOK_ALIKE_SHARE * used.sum(), repeats):
            numbers = np.where(rows, numbers.max() + 1 + codes, numbers)
            known |= rows
            kept = 0
        else:
            kept = repeats
        if known.all():
            break
    if kept:
        notes.append(
            f"Rows that repeat an earlier row were kept: {kept:,}. They have no id, and many "
            "others differ only in price, so they may well be separate sales."
        )
    return group(numbers)


def _identities(sales: Sales, used: Mask) -> Iterator[tuple[bool, Mask, Integers]]:
    """Ways to tell properties apart, the best first, with the rows to which each applies."""
    schema, cells = sales.schema, sales.table.columns
    if schema.id and not _counts_records(sales, schema.id):
        yield True, identified(cells[schema.id]), group(cells[schema.id].codes)
    places = schema.address or [
        column.name
        for column in schema.columns
        if column.type in ("text", "category") and _names_a_place(sales, column.name)
    ]
    if places and not schema.address:
        places += [
            c.name for c in schema.columns if c.type == "number" and names.hints(DOOR, c.name)
        ]
    apart = [cells[name].codes for name in places]
    if places and len(np.unique(group(*apart))) > len(used) / 4:
        yield False, np.any([codes >= 0 for codes in apart], axis=0), group(*apart)
    if described := _describing(sales, used):
        values = [sales.columns[name].values for name in described]
        yield False, np.ones(len(used), dtype=bool), group(*values, *apart)


def _counts_records(sales: Sales, name: str) -> bool:
    cells = sales.table.columns[name]
    return names.hints(RECORD, name) and len(cells.texts) == cells.filled.sum()


def _names_a_place(sales: Sales, name: str) -> bool:
    sample = sales.table.columns[name].sample
    if names.hints(PARTY, name):
        return False
    streets = {re.sub(r"\d", "", text) for text in sample.texts[:200].to_pylist()}
    written = matches(sample.texts, NUMBER_FIRST)
    if len(streets) >= 5:
        written = written | matches(sample.texts, NUMBER_LAST)
    # A style such as `2 Story` looks like an address, but has few values.
    varied = len(sample.texts) > sample.counts.sum() / 4
    return names.hints(PLACE, name) or bool(varied and sample.share(written) > 0.5)


def _describing(sales: Sales, used: Mask) -> list[str]:
    """The features, less any that differ between the owners of one sale, as a share does."""
    features = [c.name for c in sales.schema.predictors if c.role != "date"]
    numbers = [name for name in features if sales.columns[name].column.type == "number"]
    if len(features) < 4 or not numbers:
        return features
    finest = max(numbers, key=lambda name: len(sales.table.columns[name].texts))
    cells = sales.table.columns[finest]
    twins = first(group(sales.day_codes, sales.prices, cells.codes), used & cells.filled)
    rows = np.flatnonzero(twins != np.arange(len(used)))
    if len(rows) < max(10, 0.02 * used.sum()):
        return features
    codes = {name: sales.table.columns[name].codes for name in features}
    agreed = [
        name for name in features if np.mean(codes[name][rows] == codes[name][twins[rows]]) > 0.9
    ]
    return agreed if len(agreed) >= max(3, len(features) - 2) else features


def screen_repeats(
    screen: Screen, sales: Sales, parcels: Integers, chosen: Mask
) -> tuple[Buildings | None, Floats]:
    """Keep one row of each sale, and every row that the analyst has `chosen` by its number.

    Returns how several buildings became one property, if any did, and their other floor area.
    """
    used, positions = screen.in_use.copy(), np.arange(len(parcels))
    sale = group(parcels, sales.occasions, sales.prices)
    firsts = first(sale, used)
    extra = firsts != positions
    if not extra.any():
        return None, np.zeros(len(used))
    numbers = {
        column.name: sales.columns[column.name].values.to_numpy()
        for column in sales.schema.columns
        if column.type == "number" and column.role == "feature"
    }
    area = find_floor_area(numbers, firsts, np.where(used, sales.prices, np.nan))
    main, other_area = main_buildings(sale, used, numbers[area] if area else None)
    extra = (main != positions) & ~chosen
    rows = np.flatnonzero(extra)
    copy = extra.copy()
    for converted in sales.columns.values():
        if converted.column.reason != ROW_NUMBER.reason:
            mine, theirs = (
                converted.values.iloc[at].reset_index(drop=True) for at in (rows, main[rows])
            )
            copy[rows] &= ((mine == theirs) | (mine.isna() & theirs.isna())).to_numpy()

    def of_main(row: int) -> str:
        return f"of {screen.origins.place(main[row])}"

    def evidence(row: int) -> str:
        smaller = area is not None and numbers[area][row] < numbers[area][main[row]]
        what = "a smaller building" if smaller else "another row"
        return f"{what} of the sale in {screen.origins.place(main[row])}"

    screen.set_aside(copy, Reason.DUPLICATE, evidence=of_main, even_if_kept=True)
    screen.set_aside(extra, Reason.EXTRA_ROW, evidence=evidence, even_if_kept=True)
    return Buildings(area=area) if area else None, other_area
