"""Rows from Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice

import python_calamine as calamine

from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.cells import RawTable, spell
from housesweep.tables.formats.header import HEAD_ROWS, Row, find_header, gather
from housesweep.tables.formats.limits import MAX_CELLS, check_bytes, check_shape
from housesweep.tables.names import match_column

BLOCK_BYTES = 1 << 22
DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/c)')


def read_workbook(
    source: str, content: bytes, sheet: str | None, wanted: Sequence[str], rows: int | None
) -> RawTable:
    try:
        if content.startswith(b"PK"):
            _check_archive(source, zipfile.ZipFile(io.BytesIO(content)))
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _choose_sheet(source, workbook, sheet, wanted)
        header = find_header(list(islice(_rows(chosen), HEAD_ROWS)), wanted)
        table = gather(source, header, islice(_rows(chosen), rows))
    except calamine.PasswordError:
        raise UserError(f"{source} is locked with a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UserError(
            f"{source} is a damaged or truncated workbook ({error}). Save or download it again."
        ) from None
    if len(workbook.sheet_names) > 1:
        table.notes.insert(0, f"The sheet '{chosen.name}' was read.")
    return table


def _rows(sheet: calamine.CalamineSheet) -> Iterator[Row]:
    return ([spell(value) for value in row] for row in sheet.iter_rows())


def _choose_sheet(
    source: str, workbook: calamine.CalamineWorkbook, given: str | None, wanted: Sequence[str]
) -> calamine.CalamineSheet:
    names = workbook.sheet_names
    if given is None:
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    elif found := match_column(given, names):
        names = [found]
    elif given.isdecimal() and 1 <= int(given) <= len(names):
        names = [names[int(given) - 1]]
    else:
        raise UserError(f"{source} has no sheet '{given}'. {nearest_choice(given, names)}")

    scored = []
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height:
            check_shape(source, sheet.height, sheet.width)
            header = find_header(list(islice(_rows(sheet), HEAD_ROWS)), wanted)

            scored.append((header.wanted_found, sheet.height * sheet.width, sheet, header))
    if not scored:
        raise UserError(
            f"{source} is empty." if given is None else f"{source}: '{given}' is empty."
        )
    most, _, best, best_header = max(scored, key=lambda entry: entry[:2])
    rivals = [
        f"'{sheet.name}'"
        for found_here, _, sheet, header in scored
        if found_here == most > 0 and 2 * len(header.cells) > len(best_header.cells)
    ]
    if len(rivals) > 1:
        raise UserError(
            f"{source} has such a table on several sheets: {', '.join(rivals)}. "
            "Choose one with `sheet` (--sheet)."
        )
    return best


def _check_archive(source: str, archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if not any(m.filename.startswith(("xl/", "content.xml")) for m in members):
        raise UserError(
            f"{source} is a zip archive, not a workbook. Unpack it, and give the table."
        )
    check_bytes(source, sum(member.file_size for member in members))
    # A sheet is loaded as a full rectangle, so one stray cell in a far corner would fill memory.
    for member in members:
        if member.filename.startswith("xl/worksheets/") and member.filename.endswith(".xml"):
            with archive.open(member) as sheet:
                block = sheet.read(BLOCK_BYTES)
                rows, columns = _extent(DECLARED_CORNER.findall(block))
                # The declared corner also counts cells that are only formatted.
                if rows * columns > MAX_CELLS:
                    rows = columns = 0
                    while block:
                        last_row, last_column = _extent(FILLED_CELL.findall(block))
                        rows, columns = max(rows, last_row), max(columns, last_column)
                        check_shape(source, rows, columns)
                        block = sheet.read(BLOCK_BYTES)


def _extent(references: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The last row and column among cell references such as (AB, 12)."""
    columns = (
        sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        for letters in {letters for letters, _ in references}
    )
    return max((int(row) for _, row in references), default=0), max(columns, default=0)
