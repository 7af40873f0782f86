"""Reading any supported file into untyped columns. The content decides the format, not the name."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.formats.archives import PARQUET, WORKBOOKS, read_content
from housesweep.tables.formats.cells import Cells, RawTable
from housesweep.tables.formats.clutter import without_clutter
from housesweep.tables.formats.header import HEAD_ROWS, VALUE
from housesweep.tables.formats.limits import check_bytes, check_shape
from housesweep.tables.formats.sheets import read_workbook
from housesweep.tables.formats.text import read_text
from housesweep.tables.names import find_column, match_column, unique_names


def read_table(
    path: str | Path, settings: FileSettings | None = None, wanted: Sequence[str] = ()
) -> RawTable:
    """The data rows of a file. The `wanted` names help to find the sheet and the header."""
    table = _read(Path(path), settings or FileSettings(), wanted, None)
    if not table.filled_per_row().any():
        require_columns(table, wanted[:1])
        raise UserError(f"{table.source} has a header but no data rows.")
    return table


def read_head(
    path: str | Path, settings: FileSettings | None = None, wanted: Sequence[str] = ()
) -> RawTable:
    """A file's columns with only its first rows."""
    return _read(Path(path), settings or FileSettings(), wanted, 2 * HEAD_ROWS)


def require_columns(table: RawTable, names: Sequence[str]) -> list[str]:
    """The table's own spelling of each name."""
    values = sum(VALUE.fullmatch(name) is not None for name in table.columns)
    if values > len(table.columns) / 4:
        for name in names:
            if match_column(name, table.columns) is None:
                raise UserError(
                    f"{table.source} has no column '{name}', and its first row looks like data. "
                    "Add a header row that names the columns."
                )
    return [find_column(name, table.columns, table.source) for name in names]


def _read(path: Path, settings: FileSettings, wanted: Sequence[str], rows: int | None) -> RawTable:
    source = str(path)
    content = read_content(path)
    if content.startswith(PARQUET):
        return _read_parquet(source, content, rows)
    if content.startswith(WORKBOOKS):
        return without_clutter(read_workbook(source, content, settings.sheet, wanted, rows))
    return read_text(source, content, settings, wanted, rows)


def _read_parquet(source: str, content: bytes, rows: int | None) -> RawTable:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        schema, metadata = file.schema_arrow, file.metadata
        check_shape(source, metadata.num_rows, len(schema))
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_bytes(source, sum(group.total_byte_size for group in groups))
        if rows is None or not metadata.num_rows:
            stored = file.read(use_threads=False)
        else:
            stored = next(file.iter_batches(rows, use_threads=False))
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{source} is a truncated or damaged parquet file. Get it again. ({error})"
        ) from None
    names = unique_names(schema.names)
    columns = dict(zip(names, map(Cells.from_typed, stored.columns), strict=True))
    kinds = [getattr(kind, "value_type", kind) for kind in schema.types]
    labels = [name for name, kind in zip(names, kinds, strict=True) if "string" in str(kind)]
    has_numbers = any(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    broken = np.zeros(stored.num_rows, dtype=bool)
    return RawTable(source, columns, broken, labels=frozenset(labels if has_numbers else ()))
