"""Reading any supported file into untyped columns. The content decides the format, not the name."""

import gzip
import io
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from housesweep.config.data import FileSettings
from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.cells import Cells, RawTable
from housesweep.tables.formats.clutter import without_clutter
from housesweep.tables.formats.delimited import read_delimited
from housesweep.tables.formats.header import HEAD_ROWS, VALUE
from housesweep.tables.formats.limits import check_bytes, check_shape
from housesweep.tables.formats.sheets import read_workbook
from housesweep.tables.names import find_column, match_column, unique_names

GZIP, PARQUET = b"\x1f\x8b", b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
OTHER_ARCHIVES = (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a")
BLOCK_BYTES = 1 << 24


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
    content = _content(path)
    if content.startswith(PARQUET):
        return _read_parquet(source, content, rows)
    if content.startswith(OTHER_ARCHIVES):
        raise UserError(f"{source} is an archive other than gzip. Unpack it, and give the table.")
    if content.startswith(WORKBOOKS):
        return without_clutter(read_workbook(source, content, settings.sheet, wanted, rows))
    return without_clutter(read_delimited(source, content, settings, wanted, rows))


def _content(path: Path) -> bytes:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the file that holds the table.")
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*.*")]
        hint = f" {nearest_choice(path.name, beside)}" if beside else ""
        raise UserError(f"There is no file {path}.{hint}")
    if not path.is_file():
        raise UserError(f"{path} is not an ordinary file. Save the table to a file, and give that.")
    check_bytes(str(path), path.stat().st_size)
    with path.open("rb") as file:
        zipped = file.read(len(GZIP)) == GZIP
    try:
        return _measured(str(path), lambda: gzip.open(path) if zipped else path.open("rb"))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path} is a truncated or damaged gzip file. Get it again.") from None


def _measured(source: str, reopen: Callable[[], io.BufferedIOBase]) -> bytes:
    """The whole content, once a pass that keeps nothing has found it within the limits."""
    size = lines = 0
    with reopen() as file:
        is_text = not file.read(4).startswith((PARQUET, *WORKBOOKS))
        while block := file.read(BLOCK_BYTES):
            size += len(block)
            lines += is_text and block.count(b"\n")
            check_bytes(source, size)
            check_shape(source, lines - 1, 1)
    with reopen() as file:
        content = file.read()
    if not content:
        raise UserError(f"{source} is empty.")
    return content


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
