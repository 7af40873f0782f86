"""Start a project in this folder from files of sales.

Reads a CSV, Excel, parquet, JSON or zip file as it is, prints what it read and
guessed, and writes config.yaml and a Snakefile. The id, date, deed, address and
coordinates are proposed where they are plain. Column names match in any letter case.

  housesweep init sales.xlsx --target "Sale Price" --houses for_sale.csv
  housesweep init deeds_*.csv --target Amount --parcels roll.csv
  housesweep run
"""

from __future__ import annotations

import argparse
import datetime
import itertools
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from housesweep.cli.file_flags import add_file_flags, file_settings, flag_errors, keep_rules
from housesweep.cli.scaffold import SNAKEFILE, scaffold
from housesweep.errors import UserError
from housesweep.files import check_writable, write_text

if TYPE_CHECKING:
    from housesweep.config.data import Data

CONFIG = Path("config.yaml")
ROLE_FLAGS = {
    "id": "identifies a property; its repeat sales stay in one fold",
    "date": "the date of sale; models are then tested on later sales",
    "latitude": "in degrees, with --longitude",
    "longitude": "in degrees, with --latitude",
    "x": "projected easting, with --y",
    "y": "projected northing, with --x",
    "deed": "the deed's number, which shows the parcels that were sold together",
    "parcels_id": "the id's column in --parcels, if it has another name there",
    "year_built": "shows the lots that were sold before their house was built",
    "prior": "an assessed or asking value: compared with, never a feature",
}
LIST_FLAGS = {
    "ignore": ("--ignore", "a column that no model may read"),
    "categorical": ("--categorical", "a column of codes that look like numbers"),
    "numeric": ("--numeric", "a column of numbers that was taken for something else"),
    "allow_leaks": ("--allow-leak", "a column to keep although it follows from the price"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sales",
        metavar="SALES",
        nargs="+",
        help="a file of sales, or several with the same columns",
    )
    parser.add_argument("--target", metavar="COL", required=True, help="the sale price")
    parser.add_argument("--parcels", metavar="FILE", help="a parcel roll, to join on the id")
    parser.add_argument("--houses", metavar="FILE", help="houses to price, with the same columns")
    parser.add_argument(
        "--as-of",
        type=datetime.date.fromisoformat,
        metavar="YYYY-MM-DD",
        help="value every parcel of --parcels at this date",
    )
    parser.add_argument("--review", metavar="FILE", help="your decisions to keep or drop sales")
    parser.add_argument(
        "--force", action="store_true", help="replace an earlier init's files, keeping copies"
    )
    roles = parser.add_argument_group("column roles", "Most are guessed if you leave them out.")
    for key, meaning in ROLE_FLAGS.items():
        roles.add_argument(f"--{key.replace('_', '-')}", metavar="COL", help=meaning)
    roles.add_argument(
        "--address",
        metavar="COL",
        action="append",
        default=[],
        help="the street address; give it once for each part, in order",
    )
    lists = parser.add_argument_group("corrections", "Each may be given several times.")
    for key, (flag, meaning) in LIST_FLAGS.items():
        lists.add_argument(flag, dest=key, metavar="COL", action="append", default=[], help=meaning)
    lists.add_argument(
        "--keep",
        metavar="COL=VALUE",
        action="append",
        default=[],
        help="use only the rows with this value, such as Type=Residential",
    )
    add_file_flags(parser)


def run(args: argparse.Namespace) -> None:
    existing = [str(path) for path in (CONFIG, SNAKEFILE) if path.exists()]
    if existing and not args.force:
        raise UserError(
            f"This folder already has {' and '.join(existing)}, so nothing was written. Start in "
            "an empty folder, or add --force to replace them and keep copies."
        )
    if args.as_of and not (args.parcels or args.houses):
        raise UserError("--as-of values a roll, so it needs --parcels, the file of all parcels.")
    data = _data(args)
    check_writable(Path())

    from housesweep.cli.init_config import config_text
    from housesweep.cli.init_reading import read_project
    from housesweep.cli.init_summary import summary
    from housesweep.plan.paths import workflow_folder

    if Path.cwd() == workflow_folder():
        raise UserError("This folder holds the workflow itself. Run init in another one.")
    project = read_project(data, args.houses)
    if args.as_of and not (project.data.date and project.data.id):
        raise UserError(
            "--as-of needs each sale's date and parcel. Name them with --date and --id."
        )

    config = config_text(project.data, project.ingested, args.houses, project.houses)
    files = scaffold(args.force) | {CONFIG: config}
    copies = [_kept_copy(path) for path, text in files.items() if _would_lose(path, text)]
    for path, text in files.items():
        write_text(text, path)
    print(summary(project))
    if copies:
        print(f"\nKept what was replaced as {', '.join(map(str, copies))}.")
    print(f"\nWrote {', '.join(map(str, reversed(files)))}.\nNext: housesweep run")


def _would_lose(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() != text.encode()


def _kept_copy(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
    copy = next(name for name in names if not os.path.lexists(name))
    return Path(shutil.copy2(path, copy))


def _data(args: argparse.Namespace) -> Data:
    from housesweep.config.data import Data

    keep = keep_rules(args.keep)
    keys = ("target", "parcels", "review", "address", *ROLE_FLAGS, *LIST_FLAGS)
    given = {key: getattr(args, key) for key in keys}
    settings = file_settings(args).model_dump()
    with flag_errors():
        path = args.sales if len(args.sales) > 1 else args.sales[0]
        return Data.model_validate(
            {"path": path, "keep": keep, "until": args.as_of, **given, **settings}
        )
