"""Rows from text: CSV, TSV and the like, or JSON."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import chardet

from housesweep.config.data import FileSettings
from housesweep.errors import UserError
from housesweep.tables.formats.cells import PADDING, RawTable
from housesweep.tables.formats.clutter import without_clutter
from housesweep.tables.formats.documents import JSON_START, read_json
from housesweep.tables.formats.header import HEAD_ROWS, VALUE, Header, Row, find_header, gather
from housesweep.tables.formats.limits import check_shape

SEPARATORS = ",;\t|"
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A Western file has too few letters beyond ASCII to be told by them: a price in £ passes for Thai.
# So other code pages compete only where three such bytes adjoin, or a sign stands inside a word.
NOT_WESTERN = re.compile(rb"[\x81-\xff]{3}|[\x8f\x9d\x9f\xb3\xb9\xbf\xfd\xfe](?<=[A-Za-z].)[a-z]")
HEAD_CHARACTERS = 2_000_000
SEARCHED_BYTES = 10_000_000
LONGEST_CELL = 10_000_000
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Excel's hint, and the fence around a table copied from a page.
NOT_A_ROW = re.compile(r'"?sep=.?"?\s*$|```')


def read_text(
    source: str, content: bytes, settings: FileSettings, wanted: Sequence[str], rows: int | None
) -> RawTable:
    csv.field_size_limit(LONGEST_CELL)
    encoding = _encoding(source, content, settings)

    def text() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline=None)

    try:
        head = text().read(HEAD_CHARACTERS).lstrip("\ufeff")
        _check_is_a_table(source, head)
        rest = text()
        lines = chain([next(rest).lstrip("\ufeff")], rest)
        if JSON_START.match(head):
            table = read_json(source, lines, len(content), rows)
        else:
            separator, header = _layout(head, settings.separator, wanted)
            check_shape(source, content.count(b"\n") - 1, len(header.cells))
            records = _records(source, lines, separator, len(header.cells))
            table = without_clutter(gather(source, header, islice(records, rows)))
            table.separator = separator
    except UnicodeError:
        raise UserError(
            f"{source} is not {encoding} text. Correct the `encoding` setting (--encoding), or "
            "leave it out."
        ) from None
    if _is_unicode(encoding) or content.isascii():
        return table
    if settings.encoding and content.decode(errors="ignore").encode() == content:
        table.notes.append(
            f"The file is valid UTF-8, but was read as {encoding}, as `encoding` says. If its "
            "letters look wrong, leave that setting out."
        )
    elif not settings.encoding:
        table.guessed["encoding"] = encoding.lower()
        table.notes.append(
            f"The file is not UTF-8, and was read as {encoding}. If its letters look wrong, set "
            "`encoding` (--encoding)."
        )
    return table


def read_lines(path: Path) -> list[str]:
    content = path.read_bytes()
    text = content.decode(_encoding(str(path), content, FileSettings()), errors="replace")
    return text.lstrip("\ufeff").splitlines()


def _encoding(source: str, content: bytes, settings: FileSettings) -> str:
    if settings.encoding:
        return settings.encoding
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=None
        if NOT_WESTERN.search(content, 0, SEARCHED_BYTES)
        else [*UNICODE, "cp1252"],
        max_bytes=len(content),
        prefer_superset=True,
        no_match_encoding=None,
    )
    guess, fallback = found["encoding"], settings.fallback_encoding
    if fallback and not _is_unicode(fallback) and not (guess and _is_unicode(guess)):
        return fallback
    if guess is None:
        raise _not_text(source)
    return guess


def _is_unicode(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf")


def _not_text(source: str) -> UserError:
    return UserError(
        f"{source} is a binary or damaged file, or text in an unusual encoding. Give a CSV, TSV, "
        "Excel, JSON or parquet file, or name the text's `encoding` (--encoding)."
    )


def _check_is_a_table(source: str, head: str) -> None:
    start = head[:10_000]
    if len(CONTROL.findall(start)) > 0.05 * len(start):
        raise _not_text(source)
    if not head.strip(PADDING + SEPARATORS):
        raise UserError(f"{source} is empty.")
    if re.match(r"\s*(<(!doctype|html|\?xml|table)|%PDF)", start, re.IGNORECASE):
        raise UserError(
            f"{source} is a web page, PDF or XML file, not a table. Save it as CSV or Excel."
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
    spanned: list[str] = []
    again: list[str] = []

    def remembered() -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            spanned.append(line)
            yield line

    def new_reader() -> Iterator[Row]:
        # Strict, because an unclosed quote would otherwise swallow the rows after it.
        return csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)

    reader, number = new_reader(), 1
    cells: Row = []
    while True:
        number += len(spanned)
        spanned.clear()
        previous, problem = cells, ""
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = str(error)
        if (problem or len(spanned) > 1 or len(cells) < width) and _are_rows(
            spanned, separator, width
        ):
            cells = [re.sub(r'^"(.*)"$', r"\1", cell) for cell in spanned[0][:-1].split(separator)]
            again += spanned[:0:-1]
            del spanned[1:]
            reader = new_reader()
        elif len(spanned) == 1 and "field limit" in problem:
            raise UserError(
                f"{source}, line {number}: a cell has more than {LONGEST_CELL:,} characters, "
                "which is the limit. Export the table without that column."
            )
        elif len(spanned) == 1 and problem.endswith("expected after '\"'"):
            # Text after a closing quote, as in `"Rose" cottage`, spoils nothing.
            cells = next(csv.reader(spanned, delimiter=separator, skipinitialspace=True))
        elif problem:
            raise UserError(
                f"{source}, line {number}: a quote opens and does not close. The file was cut "
                'short, or a " inside a cell needs doubling.'
            )
        if not _is_row(cells):
            continue
        if (
            not spanned[-1].endswith("\n")
            and len(cells) < width <= len(previous)
            and _is_cut(cells)
        ):
            raise UserError(
                f"{source} looks truncated: it ends in the middle of line {number}, after "
                f"{len(cells)} of {width} cells. Export it again, or delete that line."
            )
        yield cells


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each line is a whole row, so that the quote which joins them is only a character."""
    rows = [line.rstrip("\n").split(separator) for line in lines[:3]]
    if not lines[0].endswith("\n") or any(len(row) != width for row in rows):
        return False
    # A short row may hold a quoted separator, but tabs are never quoted.
    return (len(rows) > 1 or separator == "\t") and any(
        all(VALUE.fullmatch(cell) for cell in column) for column in zip(*rows, strict=True)
    )


def _is_cut(cells: Row) -> bool:
    """Whether a short last line is part of a row, as opposed to a footnote or a total."""
    return not re.match(r"#|\W*(total|sum)|[^\d\s]+ \S+ \S", cells[0], re.IGNORECASE) or (
        len(cells) > 3
    )
