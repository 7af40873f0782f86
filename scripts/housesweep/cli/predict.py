"""Price houses from a saved model.

  housesweep predict results/model.zip houses.csv -o prices.csv

Each house gets a price, a 90% range, and flags that say why it may deserve a look. No row is
dropped or moved. A house is priced at --as-of if that is given, else at its own date, else at
the date of the latest sale. A roll's model prices at the roll's date unless --as-of is given.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from housesweep.cli.file_flags import add_file_flags, file_settings
from housesweep.cli.quick_start import import_boosters_alone
from housesweep.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from housesweep.tables.schema import Schema

PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d+)?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model.zip")
    parser.add_argument("houses", type=Path, metavar="HOUSES", help="CSV, Excel, JSON or parquet")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.csv",
        help="where the prices go: .csv, .tsv, .xlsx, .parquet, or - for standard output",
    )
    parser.add_argument("--as-of", metavar="YYYY-MM-DD", help="price every house at this date")
    parser.add_argument(
        "--submission",
        action="store_true",
        help="write only the id and the price, named as in the sales, as Kaggle asks",
    )
    parser.add_argument(
        "--carry", action="append", default=[], metavar="COL", help="copy this column to the output"
    )
    add_file_flags(parser)


def run(args: argparse.Namespace) -> None:
    with import_boosters_alone():
        _predict(args)


def _predict(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from housesweep.files import check_output, console, write_table
    from housesweep.plan.machine import usable_cores
    from housesweep.pricing.model import Model

    if args.submission and args.carry:
        raise UserError("--submission writes two columns only, so it cannot --carry others.")
    check_output(args.output, [args.model, args.houses])
    # The threads go to chunks of houses, which gains more than splitting each small product.
    with threadpool_limits(1):
        model = Model.load(args.model)
        _refuse_sales(args.output, model.schema)
        houses = model.read(args.houses, file_settings(args), carry=args.carry)
        name = model.schema.id
        if args.submission and name not in houses.table:
            raise UserError("--submission needs an id column in both the sales and the houses.")
        priced = model.price(houses, args.as_of, min(usable_cores(), 8))
    if args.submission:
        write_table(priced.iloc[:, 1:3].set_axis([name, model.schema.target], axis=1), args.output)
    else:
        write_table(_with_carried(priced, houses.carried, args.output), args.output)

    for note in houses.notes:
        print(f"Note: {note}", file=sys.stderr)
    report = console(args.output)
    print(
        f"Priced {priced['price'].count():,} of {len(priced):,} houses: {args.output}", file=report
    )
    kinds: Counter[str] = Counter()
    for flags, count in priced["flags"].value_counts().items():
        kinds.update({flag.partition(":")[0]: count for flag in str(flags).split("; ") if flag})
    for kind, count in kinds.most_common():
        print(f"{count:>9,}  {kind}", file=report)


def _with_carried(priced: pd.DataFrame, carried: pd.DataFrame, output: Path) -> pd.DataFrame:
    from housesweep.tables.names import unique_names

    names = unique_names([*priced.columns, *carried.columns])[len(priced.columns) :]
    has_types = output.suffix.lower() in (".xlsx", ".parquet")
    for name, (_, cells) in zip(names, carried.items(), strict=True):
        is_number = has_types and cells.dropna().str.fullmatch(PLAIN_NUMBER).all()
        priced[name] = cells.astype(float) if is_number else cells
    return priced


def _refuse_sales(output: Path, schema: Schema) -> None:
    """A model that was moved no longer has its project's config.yaml, so look at the columns."""
    from housesweep.tables.formats.read import read_head

    if not output.is_file():
        return
    try:
        columns = read_head(output, None, [schema.target]).columns.keys()
    except UserError:
        return
    read = {column.name for column in schema.predictors}
    is_earlier_output = columns >= {"low", "high", "flags"}
    if schema.target in columns and not read.isdisjoint(columns) and not is_earlier_output:
        raise UserError(f"{output} holds sales, which would be lost. Give -o another name.")
