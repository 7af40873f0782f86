"""Rows from CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import charset_normalizer

from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.formats.cells import PADDING, RawTable
from housesweep.tables.formats.header import HEAD_ROWS, Header, Row, find_header, gather
from housesweep.tables.formats.limits import check_shape

SEPARATORS = ",;\t|"
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
HEAD_CHARACTERS = 2_000_000
LONGEST_CELL = 10_000_000
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Excel's hint, and the fence around a table copied from a page.
NOT_A_ROW = re.compile(r'"?sep=.?"?\s*$|```')


def read_delimited(
    source: str, content: bytes, settings: FileSettings, wanted: Sequence[str], rows: int | None
) -> RawTable:
    csv.field_size_limit(LONGEST_CELL)
    encoding = settings.encoding or _encoding(source, content)

    def text() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline=None)

    try:
        head = text().read(HEAD_CHARACTERS).lstrip("\ufeff")
        _check_is_a_table(source, head)
        separator, header = _layout(head, settings.separator, wanted)
        check_shape(source, content.count(b"\n") - 1, len(header.cells))
        lines = text()
        first = next(lines).lstrip("\ufeff")
        records = _records(source, chain([first], lines), separator, len(header.cells))
        table = gather(source, header, islice(records, rows))
    except UnicodeError:
        raise UserError(
            f"{source} is not {encoding} text. Correct the `encoding` setting (--encoding), or "
            "leave it out."
        ) from None
    table.separator = separator
    if encoding == "cp1252" and not settings.encoding:
        table.notes.append(
            "The file is not UTF-8, so it was read as Windows-1252. If its letters look wrong, "
            "set `encoding` (--encoding)."
        )
    return table


def _encoding(source: str, content: bytes) -> str:
    # With so short a probe the library takes the first encoding that decodes the whole file. Its
    # scoring of longer ones prefers Windows-1252 for some UTF-8 files that are full of "€".
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=list(ENCODINGS),
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _not_text(source)
    return match.encoding


def _not_text(source: str) -> UserError:
    return UserError(
        f"{source} is a binary or damaged file, or text in none of "
        f"{', '.join(ENCODINGS.values())}. Give a CSV, TSV, Excel or parquet file, or name the "
        "text's `encoding` (--encoding)."
    )


def _check_is_a_table(source: str, head: str) -> None:
    start = head[:10_000]
    if len(CONTROL.findall(start)) > 0.05 * len(start):
        raise _not_text(source)
    if not head.strip(PADDING + SEPARATORS):
        raise UserError(f"{source} is empty.")
    if re.match(r'\s*(<(!doctype|html|\?xml|table)|%PDF|(\[\s*)?\{\s*")', start, re.IGNORECASE):
        raise UserError(
            f"{source} is a web page, PDF, XML or JSON file, not a table. Save it as CSV or Excel."
        )


def _is_row(cells: Row) -> bool:
    return len(cells) > 2 or (
        bool(cells)
        and not NOT_A_ROW.match(cells[0])
        and (len(cells) == 2 or bool(cells[0].strip(PADDING)))
    )


def _layout(head: str, given: str | None, wanted: Sequence[str]) -> tuple[str, Header]:
    """The separator under which the header has the wanted names and the rows agree with it."""

    def trial(separator: str) -> tuple[tuple[int, int, int], str, Header]:
        reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
        rows = list(islice(filter(_is_row, reader), HEAD_ROWS))
        header = find_header(rows, wanted)
        width = len(header.cells)
        agreeing = sum(len(row) - width in (0, 1) for row in rows[header.position :])
        return (header.wanted_found, agreeing if width > 1 else 0, width), separator, header

    score, separator, header = max(map(trial, given or SEPARATORS), key=lambda tried: tried[0])
    if not given and not header.wanted_found:
        # Names and values hold spaces too, so spaces must fit the rows better than anything else.
        spaced_score, _, spaced_header = trial(" ")
        if spaced_score[1] > score[1]:
            return " ", spaced_header
    return separator, header


def _records(source: str, lines: Iterator[str], separator: str, width: int) -> Iterator[Row]:
    line = ""

    def remembered() -> Iterator[str]:
        nonlocal line
        for line in lines:  # noqa: UP028
            yield line

    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    cells: Row = []
    while True:
        start, previous = reader.line_num + 1, cells
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num == start and "field limit" in str(error):
                raise UserError(
                    f"{source}, line {start}: a cell has more than {LONGEST_CELL:,} characters, "
                    "which is the limit. Export the table without that column."
                ) from None
            if reader.line_num > start or not str(error).endswith("expected after '\"'"):
                raise UserError(
                    f"{source}, line {start}: a quote opens and does not close. The file was cut "
                    'short, or a " inside a cell needs doubling.'
                ) from None
            # Text after a closing quote, as in `"Rose" cottage`, spoils nothing.
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if not _is_row(cells):
            continue
        if not line.endswith("\n") and len(cells) < width <= len(previous) and _is_cut(cells):
            raise UserError(
                f"{source} looks truncated: it ends in the middle of line {reader.line_num}, after "
                f"{len(cells)} of {width} cells. Export it again, or delete that line."
            )
        yield cells


def _is_cut(cells: Row) -> bool:
    """Whether a short last line is part of a row, as opposed to a footnote or a total."""
    return not re.match(r"#|\W*(total|sum)|[^\d\s]+ \S+ \S", cells[0], re.IGNORECASE) or (
        len(cells) > 3
    )
