"""The largest tables that are read. Each is checked before the table is loaded."""

from housesweep.errors import UserError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 200_000_000
MAX_BYTES = 2_000_000_000
MAX_JSON_BYTES = 500_000_000
MAX_CATEGORIES = 200_000
MIN_SALES = 10


def check_bytes(source: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{source} holds more than {MAX_BYTES / 1e9:g} GB once unpacked, which is the limit. "
            "Export fewer rows or columns."
        )


def check_shape(source: str, rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(
                f"{source} has more than {limit:,} {what}, which is the limit. "
                "Export fewer rows or columns."
            )
