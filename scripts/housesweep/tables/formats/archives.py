"""A file's bytes, unpacked if it is compressed or is a zip of one table."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.limits import check_bytes, check_shape

PARQUET, ZIP = b"PAR1", b"PK\x03\x04"
WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
COMPRESSED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
OTHER_ARCHIVES = (b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a", b"PK\x05\x06", *COMPRESSED)
# A .txt or .json file beside a likelier table describes it.
TABLE_SUFFIXES = (
    {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet", ".geojson", ".jsonl"},
    {".json", ".ndjson"},
    {".txt", ".dat", ".tab", ""},
)
BLOCK_BYTES = 1 << 24


def read_content(path: Path) -> bytes:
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
        start = file.read(8)
    try:
        content = _unpacked(path, start)
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile):
        raise UserError(f"{path} is truncated or damaged. Get it again.") from None
    except RuntimeError:
        raise UserError(
            f"{path} is locked with a password, or packed in an unusual way. Unpack it, and give "
            "the table."
        ) from None
    if not content:
        raise UserError(f"{path} is empty.")
    if content.startswith(OTHER_ARCHIVES) or content[257:263] in (b"ustar\0", b"ustar "):
        raise UserError(f"{path} is an archive that cannot be read. Unpack it, and give the table.")
    return content


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())


def _unpacked(path: Path, start: bytes) -> bytes:
    for signature, unpack in COMPRESSED.items():
        if start.startswith(signature):
            return _measured(path, unpack)
    if start.startswith(ZIP):
        with zipfile.ZipFile(path) as archive:
            if not is_workbook(archive):
                return _measured(path, lambda _: archive.open(_only_table(path, archive)))
    return _measured(path, lambda _: path.open("rb"))


def _only_table(path: Path, archive: zipfile.ZipFile) -> str:
    files = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")
    ]
    for suffixes in TABLE_SUFFIXES:
        tables = [name for name in files if PurePosixPath(name).suffix.lower() in suffixes]
        if len(tables) == 1:
            return tables[0]
        if tables:
            break
    listed = ", ".join((tables or files)[:5])
    raise UserError(
        f"{path} is a zip archive of {len(tables) or 'no'} tables ({listed}). Unpack it, and give "
        "the table that you mean as CSV, Excel, JSON or parquet."
    )


def _measured(path: Path, reopen: Callable[[Path], IO[bytes]]) -> bytes:
    """The whole content, once a pass that keeps nothing has found it within the limits."""
    size = lines = 0
    with reopen(path) as file:
        has_rows = not file.read(4).startswith((PARQUET, *WORKBOOKS, b"{", b"["))
        while block := file.read(BLOCK_BYTES):
            size += len(block)
            lines += has_rows and block.count(b"\n")
            check_bytes(str(path), size)
            check_shape(str(path), lines - 1, 1)
    with reopen(path) as file:
        return file.read()
