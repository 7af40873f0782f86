"""Writing files so that a reader sees either the whole file or none."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from housesweep.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

PARTIAL_SUFFIX = ".partial"
# A signed number, such as the id -12, is harmless and must come back as it was.
FORMULA_START = r"^([=@\t\r]|[+-](?![\d.,]*$))"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_dir():
        raise UserError(f"{output} is a folder. Give -o the name of a file.")
    if output.exists() and any(given.exists() and output.samefile(given) for given in inputs):
        raise UserError(f"{output} is also an input, which would be lost. Give -o another name.")


def write_text(text: str, path: Path) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV in which a spreadsheet reads no text as a formula."""
    import pandas as pd

    def inert(cells: pd.Series[str]) -> pd.Series[str]:
        if pd.api.types.is_numeric_dtype(cells) or cells.dtype.kind == "M":
            return cells
        cells = cells.astype("str")
        risky = cells.str.match(r"[=@\t\r+-]", na=False)
        return cells.mask(risky, cells[risky].str.replace(FORMULA_START, r"'\1", regex=True))

    safe = pd.DataFrame(
        {position: inert(cells) for position, (_, cells) in enumerate(table.items())}
    )
    header = list(inert(pd.Series(table.columns, dtype="str")))
    with atomic(path) as partial:
        safe.to_csv(partial, index=False, header=header, lineterminator="\n")
