"""Rows below the header that are not data: notes, further header rows, totals and padding."""

import re

import numpy as np

from housesweep.arrays import Integers, Mask
from housesweep.tables.formats.cells import Cells, RawTable, matches
from housesweep.tables.names import fold

TOTAL = (
    r"(?i)^\W*((grand |sub-? ?)?(totals?|totale|totaal|totalt)( .{0,30})?|.{1,40} total|sum|summe"
    r"|summa|gesamt\w*|average|mean|median|count|合计|合計)\W*$"
)
NUMERIC = r"^[^\pL\d]*\d"
SENTENCE = re.compile(r"#\D|[^\d\s]\S*( \S+)?:|[^\d\s]\S*( \S+){3}|\(?\d+ (rows|records)\b")
EDGE_ROWS = 20


def without_clutter(table: RawTable) -> RawTable:
    filled = table.filled_per_row()
    totals = _totals(table, filled)
    headers = _repeated_headers(table)
    remarks = np.zeros(len(table), dtype=bool)
    edges = np.zeros(len(table), dtype=bool)
    rows = np.flatnonzero(filled)
    if len(rows):
        for row in rows[:EDGE_ROWS]:
            remarks[row] = _is_remark(table, row, filled)
            headers[row] |= not remarks[row] and _is_second_header(table, row)
            if not (remarks[row] or headers[row]):
                break
            edges[:row] = True
        for row in rows[::-1][:EDGE_ROWS]:
            remarks[row] = _is_remark(table, row, filled)
            if not (remarks[row] or totals[row]):
                break
            edges[row:] = True
        # Spreadsheets pad a table with runs of empty rows. A single one may be a blank house.
        data = np.flatnonzero((filled > 0) & ~(remarks | totals | headers))
        end = data[-1] + 1 if len(data) else 0
        edges[end:] |= len(table) - end > 1
    for found, what in (
        (remarks, "Rows of notes"),
        (headers, "Further header rows"),
        (totals, "Totals rows"),
    ):
        if found.any():
            table.notes.append(f"{what} were skipped: {found.sum():,}.")
    return table.take(~(remarks | headers | totals | edges))


def _is_remark(table: RawTable, row: int, filled: Integers) -> bool:
    """A sentence alone on its row, which unquoted commas may have split."""
    first = next(cells for cells in table.columns.values() if cells.codes[row] >= 0)
    width, text = len(table.columns), fold(first.text(row))
    alone = filled[row] == 1 or (table.broken[row] and filled[row] <= width / 2)
    out_of_place = SENTENCE.match(text) or (
        " " in text and not _is_value(text) and _is_numeric(first)
    )
    return bool(alone and width > 1 and first.counts[first.codes[row]] == 1 and out_of_place)


def _is_value(text: str) -> bool:
    return re.match(r"[\W_]*\d|\w{1,3}\W*\d{2}", text) is not None


def _is_numeric(cells: Cells) -> bool:
    sample = cells.sample
    digits = sample.count(matches(sample.texts, NUMERIC))
    return digits >= max(0.8 * (int(sample.counts.sum()) - 2), 1)


def _is_second_header(table: RawTable, row: int) -> bool:
    """Units or labels: words wherever the rows below have numbers."""
    present = [cells for cells in table.columns.values() if cells.codes[row] >= 0]
    labels = 0
    for cells in present:
        if _is_numeric(cells):
            if _is_value(cells.text(row)):
                return False
            labels += 1
        elif cells.counts[cells.codes[row]] > 1:  # A value that other rows have too.
            return False
    return labels >= min(2, len(present))


def _repeated_headers(table: RawTable) -> Mask:
    """The header again, as where exports were joined end to end."""
    echoes = np.zeros(len(table), dtype=np.int64)
    for name, cells in table.columns.items():
        pattern = r"(?i)^\Q" + fold(name).replace("\\", "") + r"\E$"
        echoes += cells.spread(matches(cells.texts, pattern), False)
    return np.asarray(echoes > len(table.columns) / 2)


def _totals(table: RawTable, filled: Integers) -> Mask:
    """Rows that are labelled as a total and that do not look like the others."""
    totals = np.zeros(len(table), dtype=bool)
    if not filled.any():
        return totals
    sparse = filled <= np.median(filled[filled > 0]) * 2 / 3
    last = np.flatnonzero(filled)[-1]
    leading = np.ones(len(table), dtype=bool)
    for cells in table.columns.values():
        label = matches(cells.texts, TOTAL)
        if label.any():
            totals |= cells.spread(label, False) & sparse
            totals[last] |= leading[last] and cells.spread(label & (cells.counts == 1), False)[last]
        leading &= ~cells.filled
    return totals
