"""Rows below the header that are not data: notes, further header rows, totals and padding."""

import re
from typing import Any

import numpy as np

from housesweep.arrays import Floats, Integers, Mask
from housesweep.tables.formats.cells import NO_ANSWER, Cells, RawTable, matches
from housesweep.tables.names import fold
from housesweep.tables.values.numbers import Numbers

SUM = (
    r"(?i)^\W*((grand |sub-? ?)?(totals?|totale|totaal|totalt)( .{0,30})?|.{1,40} total|sum|summe"
    r"|summa|gesamt\w*|razem|итого|всего|toplam|[合总總小][计計]|[합총소]계)\W*$"
)
SUMMARY = rf"{SUM}|^\W*(average|mean|median|count)\W*$"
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
    if not (alone and width > 1 and first.counts[first.codes[row]] == 1):
        return False
    if _is_numeric(first) and " " in text and not _is_value(text):
        return True
    # Among other names and addresses of several words, it is a house of which no more is known.
    worded = matches(first.sample.texts, r"^\pL\S* \S+ \S")
    is_usual = 2 * worded.sum() > first.sample.counts.sum() and not re.search("^#|:", text)
    return SENTENCE.match(text) is not None and not is_usual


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
            if _is_value(cells.text(row)) or re.match(NO_ANSWER, cells.text(row)):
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
    """Rows that are labelled as a total, and that add up or hold nothing but a few numbers."""
    summaries, sums, leads = np.zeros((3, len(table)), dtype=bool)
    if not filled.any():
        return summaries
    sparse = filled < np.median(filled[filled > 0])
    leading = np.ones(len(table), dtype=bool)
    for cells in table.columns.values():
        label = matches(cells.texts, SUMMARY)
        if label.any():
            # A word that whole rows have too, such as the condition Average, is a value.
            in_whole_rows = np.bincount(cells.codes[~sparse] + 1, minlength=len(label) + 1)[1:]
            label &= (in_whole_rows == 0) | (cells.counts == 1)
            summaries |= cells.spread(label, False)
            sums |= cells.spread(label & matches(cells.texts, SUM), False)
            leads |= cells.spread(label, False) & leading
        leading &= ~cells.filled
    if not summaries.any():
        return summaries
    rows = np.flatnonzero(summaries)
    at_foot = np.logical_and.accumulate((summaries | (filled == 0))[::-1])[::-1]
    numbers, added, averaged, ordinary = np.zeros((4, len(rows)), dtype=int)
    for name, cells in table.columns.items():
        numeric = cells.spread(matches(cells.texts, NUMERIC), False)[rows]
        numbers += numeric
        if numeric.any():
            parsed = Numbers.parse(name, cells)
            values = cells.spread(parsed.values(parsed.mark or ".", parsed.usual_unit()), np.nan)
            stated, others = values[rows], np.where(sums | at_foot, np.nan, values)
            if len(known := others[~np.isnan(others)]) > 1:
                running = np.nancumsum(others)[rows]
                above = np.append(0, np.maximum.accumulate(np.where(sums[rows], running, 0))[:-1])
                added += _is_among(stated, [running - above, running, known.sum()], 0)
                averaged += _is_among(stated, [known.mean(), np.median(known), len(known)], 0.5)
                ordinary += stated <= known.max()
    bare = leads[rows] & (numbers >= filled[rows] - 1)
    # A filtered export's total may not add up, but neither does it look like a house.
    is_total = (2 * added > numbers) | (bare & ((sparse[rows] & (ordinary < 2)) | (added > 0)))
    summaries[rows] = np.where(
        sums[rows], is_total, bare & at_foot[rows] & (2 * averaged > numbers)
    )
    return summaries


def _is_among(stated: Floats, statistics: list[Any], rounding: float) -> Mask:
    close = [np.isclose(stated, statistic, rtol=1e-3, atol=rounding) for statistic in statistics]
    return np.asarray(np.any(close, axis=0) & (stated != 0))
