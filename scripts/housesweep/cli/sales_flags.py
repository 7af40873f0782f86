"""The flags of the commands that judge values against sales."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from housesweep.cli.file_flags import add_file_flags, file_settings, flag_errors, keep_rules

if TYPE_CHECKING:
    from housesweep.config.data import Data

ROLES = ("id", "date", "deed", "year_built")


def add_sales_flags(parser: argparse.ArgumentParser, roles: tuple[str, ...] = ROLES) -> None:
    parser.add_argument("--parcels", metavar="FILE", help="a parcel roll, to join on the id")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the table")
    rules = parser.add_argument_group("sales validation", "Columns are guessed if left out.")
    for key in roles:
        rules.add_argument(f"--{key.replace('_', '-')}", metavar="COL")
    rules.add_argument(
        "--keep", metavar="COL=VALUE", action="append", default=[], help="use only these rows"
    )
    rules.add_argument("--review", metavar="FILE", help="your decisions to keep or drop sales")
    rules.add_argument(
        "--no-validation",
        dest="validate_sales",
        action="store_false",
        help="use every row with a price and an estimate above 0",
    )
    add_file_flags(parser)


def sales_data(args: argparse.Namespace, **roles: str | None) -> Data:
    """The files and rules that the flags give, once the output is known to spare those files."""
    from housesweep.config.data import Data
    from housesweep.files import check_output

    flags = {key: getattr(args, key, None) for key in (*ROLES, "parcels", "review")}
    given = roles | {key: name for key, name in flags.items() if name}
    given |= {"path": args.sales, "keep": keep_rules(args.keep)} | file_settings(args).model_dump()
    with flag_errors():
        data = Data.model_validate(given | {"validate_sales": args.validate_sales})
    if args.output:
        check_output(args.output, map(Path, data.files))
    return data
