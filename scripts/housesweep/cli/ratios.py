"""Study how close and how even any table of estimates is against sale prices.

The estimates can come from anywhere, such as the current assessment roll:

  housesweep ratios roll.xlsx --estimate "Assessed" --price "Sale Price" --by District -o study.csv

Rows without an estimate or a market price are counted and left out. The usual ranges are
guidance; meeting them is not compliance with any standard.
"""

import argparse
from pathlib import Path

from housesweep.cli.file_flags import add_file_flags, file_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="CSV, Excel or parquet")
    parser.add_argument("--estimate", required=True, metavar="COL", help="the estimated values")
    parser.add_argument("--price", required=True, metavar="COL", help="the sale prices")
    parser.add_argument("--by", metavar="COL", help="also study each value of this column")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the study")
    add_file_flags(parser)


def run(args: argparse.Namespace) -> None:
    from housesweep.files import refuse_to_overwrite, write_csv
    from housesweep.report.ratio_text import ratio_text
    from housesweep.stats.ratio_study import ratio_study
    from housesweep.tables.estimates import read_estimates

    if args.output:
        refuse_to_overwrite(args.output, [args.table])
    roll = read_estimates(args.table, file_settings(args), args.estimate, args.price, args.by)
    study = ratio_study(roll.price, roll.estimate, roll.group)
    if args.output:
        write_csv(study, args.output)
    print(*roll.notes, ratio_text(study), sep="\n")
