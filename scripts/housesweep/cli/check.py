"""Score a saved model on new sales, month by month, and say whether to refit it.

  housesweep check results/model.zip new_sales.csv
  housesweep check results/model.zip deeds_2025.csv --parcels roll.csv -o check.csv

Each house is priced at the date of its sale. Rows that are not market sales, and sales that the
model learned from, are counted and left out.
"""

import argparse
from pathlib import Path

from housesweep.cli.quick_start import import_boosters_alone
from housesweep.cli.sales_flags import add_sales_flags, sales_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model.zip")
    parser.add_argument("sales", nargs="+", metavar="SALES", help="new sales, with their prices")
    add_sales_flags(parser, roles=("deed", "year_built"))


def run(args: argparse.Namespace) -> None:
    with import_boosters_alone():
        _check(args)


def _check(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from housesweep.files import check_output, console, write_table
    from housesweep.pricing.model import Model
    from housesweep.report.check_text import check_text
    from housesweep.roll.new_sales import price_new_sales
    from housesweep.stats.monitoring import by_month

    if args.output:
        check_output(args.output, [args.model])
    with threadpool_limits(1):
        model = Model.load(args.model).without_roll()
        sales, notes = price_new_sales(model, sales_data(args, target=model.schema.target))
    table = by_month(sales)
    if args.output:
        write_table(table, args.output)
    print(*notes, "", check_text(table), sep="\n", file=console(args.output))
