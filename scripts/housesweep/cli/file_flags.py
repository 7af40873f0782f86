"""The flags that settle a file which could be read in more than one way."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from housesweep.errors import UserError

if TYPE_CHECKING:
    from housesweep.config.data import FileSettings


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "file settings", "Needed only when a message asks for one: the rest is read from the file."
    )
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet, by name or number")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or windows-1251")
    group.add_argument("--separator", metavar="CHAR", help="between cells, such as ';' or tab")
    group.add_argument(
        "--decimal", metavar="MARK", help="point (or .) if 1.710 is under two, else comma (or ,)"
    )
    group.add_argument(
        "--same-scale",
        metavar="COL",
        action="append",
        default=[],
        help="a column in which the houses really are far larger or smaller than the sales",
    )
    order = group.add_mutually_exclusive_group()
    order.add_argument(
        "--day-first",
        action="store_const",
        const=True,
        help="01/02/2024 is in February",
    )
    order.add_argument(
        "--month-first",
        "--no-day-first",
        dest="day_first",
        action="store_const",
        const=False,
        help="01/02/2024 is in January",
    )


def file_settings(args: argparse.Namespace) -> FileSettings:
    from housesweep.config.data import FileSettings

    with flag_errors():
        return FileSettings(
            **{name: getattr(args, name) for name in FileSettings.model_fields if name in args}
        )


def keep_rules(rules: list[str]) -> dict[str, list[str]]:
    keep: dict[str, list[str]] = {}
    for rule in rules:
        column, equals, value = rule.partition("=")
        if not (column and equals and value):
            raise UserError(f"--keep takes COL=VALUE, such as Type=Residential, not '{rule}'.")
        keep.setdefault(column, []).append(value)
    return keep


@contextmanager
def flag_errors(renamed: dict[str, str] | None = None) -> Iterator[None]:
    """Report a setting's invalid value under the name of its flag."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as invalid:
        error = invalid.errors()[0]
        names = [(renamed or {}).get(str(name), str(name)) for name in error["loc"][:1]]
        flag = "".join(f"--{name.replace('_', '-')}: " for name in names)
        raise UserError(f"{flag}{error['msg'].removeprefix('Value error, ')}.") from None
