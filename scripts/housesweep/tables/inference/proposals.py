"""The roles and rules that are proposed where the user gave none."""

import numpy as np

from housesweep.arrays import Mask
from housesweep.config.data import Data, KeepRule
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.inference.columns import named_columns, resolve_names
from housesweep.tables.inference.deeds import DEED, find_deed
from housesweep.tables.inference.qualification import propose_keep
from housesweep.tables.inference.roles import propose_roles
from housesweep.tables.names import hints
from housesweep.tables.parcels.join import Joined
from housesweep.tables.parcels.key import rough_numbers
from housesweep.tables.validity.dates import no_such_day


def with_roles(table: RawTable, data: Data) -> Data:
    """`data` with the id, date, coordinates and deed that the table makes plain."""
    data = resolve_names(table, data)
    own = table.own if isinstance(table, Joined) else table
    priced = rough_numbers(data.target, own.columns[data.target]) > 0
    roles = _roles(table, data)
    if data.deed is None:
        taken = {*named_columns(data), *data.address, *data.categorical, *data.numeric}
        known = {
            key: name for key in ("id", "date") if (name := getattr(data, key) or roles.get(key))
        }
        known = {key: name for key, name in known.items() if name in own.columns}
        # A deed's number is easily taken for the id.
        if hints(DEED, roles.get("id", "")):
            known.pop("id", None)
        deed = find_deed(own, priced, data.target, known, taken)
        if deed is not None:
            data = data.model_copy(update={"deed": deed})
            roles = _roles(table, data) if deed in roles.values() else roles
    return resolve_names(table, data.model_copy(update=roles))


def _roles(table: RawTable, data: Data) -> dict[str, str]:
    roles = propose_roles(table, data)
    own = table.own if isinstance(table, Joined) else table
    # A roll's date is that of a parcel's last sale or inspection.
    if roles.get("date") not in own.columns and data.date is None:
        roles.pop("date", None)
        # Placeholders such as 0000-00-00 may fill any share of the date's column.
        dated = ~np.any([no_such_day(cells) for cells in own.columns.values()], axis=0)
        if dated.any() and (own is not table or not dated.all()):
            plain = RawTable(own.source, own.columns, own.broken, own.separator).take(dated)
            bare = Data(
                path=data.path,
                target=data.target,
                ignore=[n for n in data.ignore if n in own.columns],
            )
            roles |= {k: name for k, name in propose_roles(plain, bare).items() if k == "date"}
    return roles


def marked_sales(table: RawTable, data: Data, doubtful: Mask) -> dict[str, KeepRule]:
    """A `keep` rule for each column that marks sales as unqualified and has no rule yet."""
    own = table.own if isinstance(table, Joined) else table
    prices = rough_numbers(data.target, own.columns[data.target])
    taken = {*named_columns(data), *data.keep, *data.numeric}
    return propose_keep(own, taken, prices > 0, doubtful | (prices <= 0))
