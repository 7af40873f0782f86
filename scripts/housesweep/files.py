"""Writing outputs: whole or not at all, never over an input, and in the format that is named."""

from __future__ import annotations

import csv
import datetime
import errno
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from housesweep.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

PARTIAL_SUFFIX = ".partial"
STANDARD_OUTPUT = Path("-")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
PROJECT_FILES = ("config.yaml", "Snakefile")
# A spreadsheet set to semicolons starts a cell after each of them, even inside quotes. A sign
# before a plain code, such as the id -A1, can call nothing, and must come back as it was.
FORMULA_START = r'(^|[;\t\r\n])(?=[ "]*(?:[=@]|[+-](?![\w.,/ -]*\Z)))|^(?=[\t\r])'
SHEET_ROWS, SHEET_CELL_LENGTH = 1_048_575, 32_767
# In characters: of a column beyond which text wraps, and of a printed page.
COLUMN_WIDTH, PAGE_WIDTH, LINE_POINTS = 60, 200, 15
# A workbook records when it was made, and the same table must give the same bytes.
WORKBOOK_DATE = datetime.datetime(2000, 1, 1)


def _is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device, which is written to and cannot be replaced."""
    descriptor = path.parent in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
    return path == STANDARD_OUTPUT or (path.exists() and (descriptor or not path.is_file()))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path whose content reaches `path` only if the block succeeds."""
    stream = _is_stream(path)
    if stream or (path.exists() and path.stat().st_nlink > 1):
        with tempfile.TemporaryDirectory() as folder:
            yield (partial := Path(folder, "output"))
            sys.stdout.flush()
            piped = path == STANDARD_OUTPUT
            with (
                partial.open("rb") as source,
                nullcontext(sys.stdout.buffer)
                if piped
                else path.open("ab" if stream else "wb") as to,
            ):
                shutil.copyfileobj(source, to)
                to.flush()
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        partial.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        if target.exists():
            if not os.access(target, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
            shutil.copymode(target, partial)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def check_output(
    output: Path, inputs: Iterable[Path], suffixes: Collection[str] = TABLE_SUFFIXES
) -> None:
    """Refuse an `-o` that cannot or must not be written. Call this before the work starts."""
    if output != STANDARD_OUTPUT and output.is_dir():
        raise UserError(f"{output} is a folder. Give -o the name of a file.")
    if _is_stream(output):
        return
    if output.exists():
        given = list(inputs)
        for file in (*given, *_project_inputs([output, *given])):
            if os.path.exists(file) and output.samefile(file):  # noqa: PTH110
                raise UserError(
                    f"{output} is also an input, which would be lost. Give -o another name."
                )
    if output.suffix and output.suffix.lower() not in suffixes:
        raise UserError(
            f"{output}: this command cannot write {output.suffix} files. End the name in "
            f"{', '.join(suffixes)}, or give -o - for standard output."
        )
    check_writable(Path(os.path.realpath(output)).parent)


def check_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise UserError(f"{existing} is a file, so nothing can be written inside it.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise UserError(
            f"The folder {existing.absolute()} is read-only. Use another, or make it writable."
        )


def _project_inputs(files: list[Path]) -> Iterator[Path]:
    """What a config.yaml names, in this folder or in one that holds any of the files."""
    import yaml

    def texts(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from texts(part)

    for folder in {Path.cwd(), *(above for file in files for above in file.resolve().parents)}:
        try:
            config = yaml.safe_load((folder / PROJECT_FILES[0]).read_bytes())
        except (OSError, ValueError, yaml.YAMLError):
            continue
        if isinstance(config, dict) and "data" in config:
            config.pop("custom", None)
            yield from (folder / name for name in (*PROJECT_FILES, *texts(config)))


def console(output: Path | None) -> TextIO:
    """Where a command reports to: not to standard output, if its result goes there."""
    return sys.stderr if output is not None and _is_stream(output) else sys.stdout


def write_text(text: str, path: Path) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write the format that the name's extension asks for, and CSV if it has none."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_workbook({"Sheet1": table}, path)
    elif suffix == ".parquet":
        with atomic(path) as partial:
            table.to_parquet(partial, index=False)
    else:
        write_csv(table, path, "\t" if suffix == ".tsv" else ",")


def write_csv(table: pd.DataFrame, path: Path, separator: str = ",") -> None:
    """Write a CSV in which a spreadsheet reads no text as a formula."""
    import pandas as pd

    has_returns = False

    def inert(cells: pd.Series[str]) -> pd.Series[str]:
        nonlocal has_returns
        if pd.api.types.is_numeric_dtype(cells) or cells.dtype.kind == "M":
            return cells
        cells = cells.astype("str")
        risky = cells.str.contains(r'(?:^|[;\t\n])[ "]*[=@+-]|^\t|\r', na=False)
        has_returns |= bool(cells[risky].str.contains("\r").any())
        return cells.mask(risky, cells[risky].str.replace(FORMULA_START, r"\1'", regex=True))

    safe = pd.DataFrame(
        {position: inert(cells) for position, (_, cells) in enumerate(table.items())}
    )
    header = list(inert(pd.Series(table.columns, dtype="str")))
    with atomic(path) as partial:
        safe.to_csv(
            partial,
            sep=separator,
            index=False,
            header=header,
            lineterminator="\n",
            # The csv module leaves a bare carriage return unquoted, and readers end the row there.
            quoting=csv.QUOTE_NONNUMERIC if has_returns else csv.QUOTE_MINIMAL,
        )


def write_workbook(
    sheets: Mapping[str, pd.DataFrame], path: Path, formats: Mapping[str, str] | None = None
) -> None:
    """Write an Excel file with a sheet for each table. Text is stored as text, whatever it says.

    `formats` has Excel's number formats, by the column's name.
    """
    import xlsxwriter

    for table in sheets.values():
        if len(table) > SHEET_ROWS:
            raise UserError(
                f"{path}: a sheet holds {SHEET_ROWS:,} rows, and there are {len(table):,}. Write "
                "CSV or parquet."
            )
    options = {
        "constant_memory": True,
        "nan_inf_to_errors": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with atomic(path) as partial, xlsxwriter.Workbook(partial, options) as book:
        book.set_properties({"created": WORKBOOK_DATE})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, lambda to, *cell: to.write_string(*cell))
            lines = _lay_out(book, sheet, table, formats or {})
            values = table.astype(object).where(table.notna() & table.ne(""), None)
            for number, row in enumerate(values.itertuples(index=False, name=None), start=1):
                if lines[number - 1] > 1:
                    sheet.set_row(number, LINE_POINTS * lines[number - 1])
                if sheet.write_row(number, 0, row):
                    raise UserError(
                        f"{path}, row {number}: a cell holds {SHEET_CELL_LENGTH:,} characters, and "
                        "this text is longer. Write CSV or parquet."
                    )


def _lay_out(book: Any, sheet: Any, table: pd.DataFrame, formats: Mapping[str, str]) -> list[int]:
    """Set the columns, the header and the printed page. Gives the lines that each row needs."""
    lines, total = [1] * len(table), 0
    for place, (title, cells) in enumerate(table.items()):
        number_format, is_number = formats.get(str(title), "General"), cells.dtype.kind in "iuf"
        if cells.dtype.kind == "b":
            number_format = '"TRUE";;"FALSE"'  # Or LibreOffice shows 1 and 0.
        if is_number:
            widest = len(f"{cells.abs().max():,.3f}")
        else:
            lengths = cells.astype("str").str.len().fillna(0).astype(int).reset_index(drop=True)
            widest = max(lengths, default=0)
            # Not every program makes a row as high as its wrapped text.
            for row in lengths.index[lengths > COLUMN_WIDTH - 4]:
                needed = min(-(-lengths[row] // (COLUMN_WIDTH - 4)), 20)
                lines[row] = max(lines[row], needed)
        total += (width := min(max(widest, len(str(title)) + 2) + 3, COLUMN_WIDTH))
        style = {"num_format": number_format, "valign": "top", "text_wrap": width == COLUMN_WIDTH}
        sheet.set_column(
            place, place, width, book.add_format(style | {"indent": int(not is_number)})
        )
        # The indent leaves room for the filter's button.
        side = {"align": "right", "indent": 2} if is_number else {"indent": 1}
        header = {"bold": True, "bottom": 1} | side
        sheet.write_string(0, place, str(title), book.add_format(header))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), max(len(table.columns) - 1, 0))
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)
    sheet.fit_to_pages(-(-total // PAGE_WIDTH), 0)
    sheet.set_footer("&L&A&RPage &P of &N")
    return lines
