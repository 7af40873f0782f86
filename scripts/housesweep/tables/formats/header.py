"""Finding the header among a file's first rows, and gathering the rows below it into columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from housesweep.errors import UserError
from housesweep.tables.formats.cells import PADDING, STORED, Cells, RawTable
from housesweep.tables.formats.limits import check_shape
from housesweep.tables.names import UNNAMED, squeeze, unique_names

Row = list[str]

HEAD_ROWS = 200
# Small batches stay in the processor's cache.
CELLS_PER_BATCH = 10_000
# Above this share, rows of another width are the file's habit and no accident.
HABIT = 0.2
VALUE = re.compile(rf"[{STORED}$€£(+\s−-]*\d[\d\s.,:/T+eE-]*[$€£%)]?")


@dataclass(frozen=True)
class Header:
    position: int
    cells: Row
    wanted_found: int


def _filled(row: Row) -> Row:
    return [text for cell in row if (text := cell.strip(PADDING))]


def find_header(head: list[Row], wanted: Sequence[str]) -> Header:
    """The row that names most of the wanted columns or, failing that, has the most names."""
    keys = {squeeze(name) for name in wanted}
    widest = max((len(_filled(row)) for row in head), default=0)
    best, best_score = Header(0, head[0] if head else [], 0), (0, 0)
    for position, row in enumerate(head):
        filled = _filled(row)
        names = {cell for cell in filled if not VALUE.fullmatch(cell)}
        found = len(keys & {squeeze(cell) for cell in filled})
        is_data = not found and len(names) < len(filled) and len(filled) > max(widest / 2, 2)
        if is_data and best_score[1] > widest / 2:
            break
        if (found, len(names)) > best_score and not (is_data and position):
            best, best_score = Header(position, row, found), (found, len(names))
    return best


def gather(source: str, header: Header, rows: Iterator[Row]) -> RawTable:
    """Turn a file's rows, from its first, into columns."""
    body: Iterator[Row] = islice(rows, header.position + 1, None)
    first = list(islice(body, HEAD_ROWS))
    names = [cell.lstrip(STORED) for cell in header.cells]
    if _has_row_labels(first, names):
        names.insert(0, "")
    width = len(names)
    if not width:
        raise UserError(f"{source} is empty.")
    pieces: list[list[pa.Array]] = [[] for _ in names]
    short: list[int] = []
    long: list[int] = []
    count = 0
    body = chain(first, body)
    while batch := list(islice(body, max(CELLS_PER_BATCH // width, 100))):
        for position, row in enumerate(batch):
            if len(row) < width:
                short.append(count + position)
                row.extend([""] * (width - len(row)))
            elif len(row) > width:
                if _filled(row[width:]):
                    long.append(count + position)
                del row[width:]
        count += len(batch)
        check_shape(source, count, width)
        flat = list(chain.from_iterable(batch))
        for position, piece in enumerate(pieces):
            piece.append(pa.array(flat[position::width], pa.large_string()))

    if len(long) > HABIT * count:
        raise UserError(
            f"{source}, row {long[0] + 1}: {len(long):,} of {count:,} rows have more cells than "
            f"the header's {width} names. Put quotes around values that hold the separator, "
            'such as "250,000", add the missing names, or set `separator` (--separator).'
        )
    broken = np.zeros(count, dtype=bool)
    broken[long] = True
    # Some programs leave out the blank cells at the end of each row.
    broken[short] = len(short) <= HABIT * count
    columns = {}
    for name in unique_names(names):
        cells = Cells.from_texts(pa.chunked_array(pieces.pop(0), pa.large_string()))
        if len(cells.texts) or not UNNAMED.fullmatch(name):
            columns[name] = cells
    table = RawTable(source, columns, broken)
    if header.position:
        table.notes.append(f"Rows above the header were skipped: {header.position}.")
    return table


def _has_row_labels(rows: list[Row], names: Row) -> bool:
    """Whether the header is one name short because each row starts with a label, as R writes."""
    longer = [row for row in rows if len(row) == len(names) + 1]
    named = max((place for place, name in enumerate(names, 1) if name.strip()), default=0)
    if len(longer) < 0.9 * len(rows) or not any(_filled(row[named:]) for row in longer):
        return False
    labels, *others = zip(*longer, strict=True)
    # An unquoted 250,000 also makes every row one cell longer.
    split_number = any(
        all(re.fullmatch(r"\d{3}(\.\d\d)?", cell) for cell in column)
        and any(cell.startswith("00") for cell in column)
        for column in others
    )
    return len(set(labels)) == len(labels) and not split_number
