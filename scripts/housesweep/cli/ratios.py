"""Study how close and how even any table of estimates is against sale prices.

The estimates can come from anywhere, such as the current assessment roll:

  housesweep ratios roll.xlsx --estimate "Assessed" --price "Sale Price" --by District -o study.csv

Rows without an estimate, and those that are not market sales, are counted and left out. The id,
date, deed and year built that those rules need are found where the table has them. The usual
ranges are guidance; meeting them is not compliance with any standard.
"""

import argparse
from pathlib import Path

from housesweep.cli.file_flags import add_file_flags, file_settings

ROLES = ("id", "date", "deed", "year_built")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="CSV, Excel, JSON or parquet")
    parser.add_argument("--estimate", required=True, metavar="COL", help="the estimated values")
    parser.add_argument("--price", required=True, metavar="COL", help="the sale prices")
    parser.add_argument("--by", metavar="COL", help="also study each value of this column")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the study")
    rules = parser.add_argument_group("sales validation", "Columns are guessed if left out.")
    for key in ROLES:
        rules.add_argument(f"--{key.replace('_', '-')}", metavar="COL")
    rules.add_argument("--review", metavar="FILE", help="your decisions to keep or drop sales")
    rules.add_argument(
        "--no-validation",
        dest="validate_sales",
        action="store_false",
        help="use every row with a price and an estimate above 0",
    )
    add_file_flags(parser)


def run(args: argparse.Namespace) -> None:
    from housesweep.config.data import Data
    from housesweep.files import check_output, console, write_table
    from housesweep.report.ratio_text import ratio_text
    from housesweep.stats.ratio_study import ratio_study
    from housesweep.tables.estimates import read_estimates

    if args.output:
        check_output(args.output, [args.table, *map(Path, filter(None, [args.review]))])
    rules = {key: getattr(args, key) for key in (*ROLES, "review", "validate_sales")}
    settings = file_settings(args).model_dump()
    data = Data(path=str(args.table), target=args.price, **rules, **settings)
    roll = read_estimates(data, args.estimate, args.by)
    study = ratio_study(roll.price, roll.estimate, roll.group)
    if args.output:
        write_table(study, args.output)
    print(*roll.notes, ratio_text(study), sep="\n", file=console(args.output))
