"""Rows from Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from xml.etree import ElementTree

import python_calamine as calamine

from housesweep.errors import UserError, nearest_choice
from housesweep.tables.formats.archives import is_workbook
from housesweep.tables.formats.cells import RawTable, spell
from housesweep.tables.formats.header import HEAD_ROWS, Row, find_header, gather
from housesweep.tables.formats.limits import MAX_CELLS, check_bytes, check_shape
from housesweep.tables.names import match_column

Merge = tuple[tuple[int, int], tuple[int, int]]

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
BLOCK_BYTES = 1 << 22
DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/c)')


def read_workbook(
    source: str, content: bytes, sheet: str | None, wanted: Sequence[str], rows: int | None
) -> RawTable:
    try:
        open_document = None
        if content.startswith(b"PK"):
            _check_archive(source, archive := zipfile.ZipFile(io.BytesIO(content)))
            open_document = archive if "content.xml" in archive.namelist() else None
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _choose_sheet(source, workbook, sheet, wanted, merged=not open_document)
        merges = _spans(open_document, chosen.name) if open_document else chosen.merged_cell_ranges
        header = find_header(list(islice(_rows(chosen, merges), HEAD_ROWS)), wanted)
        table = gather(source, header, islice(_rows(chosen, merges), rows))
    except calamine.PasswordError:
        raise UserError(f"{source} is locked with a password. Save a copy without one.") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ElementTree.ParseError,
    ) as error:
        raise UserError(
            f"{source} is a damaged or truncated workbook ({error}). Save or download it again."
        ) from None
    if len(workbook.sheet_names) > 1:
        table.notes.insert(0, f"The sheet '{chosen.name}' was read.")
        if sheet is None:
            table.guessed["sheet"] = chosen.name
    return table


def _spans(archive: zipfile.ZipFile, sheet: str) -> list[Merge]:
    """The cells of an OpenDocument sheet that are merged downwards, which calamine omits."""
    spans, row = [], 0
    with archive.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == f"{TABLE}table-row":
                column = 0
                for cell in element:
                    if (height := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                        spans.append(((row, column), (row + height - 1, column)))
                    column += int(cell.get(f"{TABLE}number-columns-repeated", 1))
                row += int(element.get(f"{TABLE}number-rows-repeated", 1))
                element.clear()
            elif element.tag == f"{TABLE}table":
                if element.get(f"{TABLE}name") == sheet:
                    break
                spans, row = [], 0
    return spans


def _rows(sheet: calamine.CalamineSheet, merged: list[Merge] | None = None) -> Iterator[Row]:
    """A cell that is merged down several rows belongs to each of them."""
    left = sheet.start[1] if sheet.start else 0
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merged or ():
        if bottom > top and left <= column < left + sheet.width:
            merges.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        row = [spell(value) for value in values]
        for column, bottom in merges.get(number, ()):
            carried[column] = bottom, row[column]
        for column, (bottom, text) in carried.items():
            if number <= bottom:
                row[column] = text
        yield row


def _choose_sheet(
    source: str,
    workbook: calamine.CalamineWorkbook,
    given: str | None,
    wanted: Sequence[str],
    merged: bool,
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
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=merged)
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
    if not is_workbook(archive):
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
