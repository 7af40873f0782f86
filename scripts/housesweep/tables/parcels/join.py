"""Giving each row the columns of its parcel in the roll."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from housesweep.arrays import Floats, Integers, Mask
from housesweep.config.data import Data
from housesweep.errors import UserError
from housesweep.tables.formats.cells import Cells, RawTable
from housesweep.tables.formats.limits import check_shape
from housesweep.tables.grouping import first, group
from housesweep.tables.inference.types import guess_type
from housesweep.tables.names import match_column
from housesweep.tables.parcels.buildings import find_floor_area, main_buildings
from housesweep.tables.parcels.key import roll_rows, rough_numbers
from housesweep.tables.records import Origins, Records, guessed_alike
from housesweep.tables.schema import Buildings


@dataclass
class Joined(Records):
    """Rows with their parcels' columns, which are blank where no parcel was `found`."""

    own: Records = field(kw_only=True)
    roll: Records = field(kw_only=True)
    in_both: list[str] = field(kw_only=True)
    found: Mask = field(kw_only=True)
    buildings: Buildings | None = field(kw_only=True)
    other_area: Floats = field(kw_only=True)

    def origins_of(self, name: str) -> Origins:
        return self.roll.origins if name in self.roll.columns else self.origins

    def file_of(self, name: str) -> RawTable:
        return self.roll if name in self.roll.columns else self.own


def join(own: Records, roll: RawTable, key: tuple[str, str], rule: Buildings | None) -> Joined:
    """A column that both tables have is taken from `own`, which describes the day of the sale."""
    rows = roll_rows(own.columns[key[0]], _usable_ids(roll, key[1]))
    return _joined(own, roll, key[1], rows, rule)


def _joined(
    own: Records, roll: RawTable, key: str, rows: Integers, rule: Buildings | None
) -> Joined:
    parcels, found = _usable_ids(roll, key), rows >= 0
    area = rule and rule.area and match_column(rule.area, roll.columns)
    sizes = rough_numbers(area, roll.columns[area]) if area else None
    main, other_area = main_buildings(group(parcels.codes), parcels.filled, sizes)
    rows = np.where(found, main[rows], -1)
    added = [n for n in roll.columns if n != key and match_column(n, own.columns) is None]
    check_shape(f"{own.source} with {roll.source}", len(own), len(own.columns) + len(added))
    # One list, since reading a column of either side may add to it.
    notes = own.notes + [f"The roll: {note}" for note in roll.notes]
    side = replace(
        Records.of(roll),
        columns={name: _at(roll.columns[name], rows) for name in added},
        broken=own.broken,
        notes=notes,
        origins=Origins([roll.source], np.zeros(len(own), dtype=np.int64), rows + 1, is_roll=True),
    )
    return Joined(
        own.source,
        own.columns | side.columns,
        own.broken,
        separator=own.separator,
        notes=notes,
        guessed=guessed_alike([own, roll]),
        labels=own.labels | roll.labels,
        origins=own.origins,
        own=replace(own, notes=notes),
        roll=side,
        in_both=[name for name in roll.columns if name not in (*added, key)],
        found=found,
        buildings=rule,
        other_area=np.where(found, other_area[rows], 0),
    )


def join_sales(sales: Records, roll: RawTable, key: tuple[str, str], data: Data) -> Joined:
    """The sales with their parcels' columns, and with their ids as the roll writes them."""
    ids, parcels = sales.columns[key[0]], _usable_ids(roll, key[1])
    rows = roll_rows(ids, parcels)
    if not (rows >= 0).any():
        ours, theirs = (cells.text(int(cells.filled.argmax())) for cells in (ids, parcels))
        raise UserError(
            f"No id in '{key[0]}' of {sales.source}, such as '{ours}', is "
            f"in '{key[1]}' of {roll.source}, which has '{theirs}'. "
            "Check `id` and `parcels_id`."
        )
    spelled = _at(parcels, rows).series().fillna(ids.series())
    respelled = Cells.from_texts(pa.array(spelled, pa.large_string(), from_pandas=True))
    sales = replace(sales, columns=sales.columns | {key[0]: respelled})
    main = first(group(parcels.codes), parcels.filled)
    several = len(np.unique(main[main != np.arange(len(main))]))
    if not several:
        return _joined(sales, roll, key[1], rows, None)

    prices = np.full(len(roll), np.nan)
    paid = rough_numbers(data.target, sales.columns[data.target])
    sold = (rows >= 0) & (paid > 0)
    np.fmax.at(prices, rows[sold], paid[sold])
    unread = {match_column(name, roll.columns) for name in (*data.ignore, data.prior or "", key[1])}
    numbers = {
        name: rough_numbers(name, cells)
        for name, cells in roll.columns.items()
        if name not in unread
        and (cells.codes != cells.codes[main]).any()
        and guess_type(name, cells).type == "number"
    }
    area = find_floor_area(numbers, main, prices)
    joined = _joined(sales, roll, key[1], rows, Buildings(area=area))
    chosen = f"its largest building by '{area}'" if area else "its first row"
    joined.notes.append(
        f"Parcels with several rows in the roll: {several:,}. Each is one property, described "
        f"by {chosen}."
    )
    return joined


def _usable_ids(roll: RawTable, key: str) -> Cells:
    """A row that does not line up with the header describes no parcel."""
    return _at(roll.columns[key], np.where(roll.broken, -1, np.arange(len(roll))))


def _at(cells: Cells, rows: Integers) -> Cells:
    """The cells of these rows, with a blank for -1."""
    return Cells(np.append(cells.codes, -1).astype(np.int32), cells.texts, cells.stored).take(rows)
