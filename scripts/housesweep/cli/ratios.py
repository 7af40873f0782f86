"""Study how close and how even any table of estimates is against sale prices.

The estimates can come from anywhere, such as the current assessment roll:

  housesweep ratios roll.xlsx --estimate "Assessed" --price "Sale Price" --by District -o study.csv
  housesweep ratios deeds_*.csv --parcels results/roll.csv --price Amount \\
      --estimate value --estimate prior --as-of 2025-01-01

Rows without an estimate, and those that are not market sales, are counted and left out. Each
estimate is also tested for sales chasing. The usual ranges are guidance; meeting them is not
compliance with any standard.
"""

from __future__ import annotations

import argparse
import datetime
from typing import TYPE_CHECKING

from housesweep.cli.file_flags import flag_errors
from housesweep.cli.sales_flags import add_sales_flags, sales_data

if TYPE_CHECKING:
    from housesweep.arrays import Floats
    from housesweep.tables.estimates import Estimates

UNNOTED_DAYS = 31


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sales", nargs="+", metavar="TABLE", help="a file of sales, or several")
    parser.add_argument("--price", required=True, metavar="COL", help="the sale prices")
    parser.add_argument(
        "--estimate", required=True, action="append", metavar="COL", help="values; may be repeated"
    )
    parser.add_argument(
        "--by", action="append", default=[], metavar="COL", help="a grouping; may be repeated"
    )
    parser.add_argument(
        "--as-of",
        type=datetime.date.fromisoformat,
        metavar="YYYY-MM-DD",
        help="the values' date, to which prices are adjusted",
    )
    parser.add_argument(
        "--prior", metavar="COL", help="the last roll's values, to set sold against unsold parcels"
    )
    standard = parser.add_argument_group("the standard")
    standard.add_argument("--level", metavar="SHARE", help="the legal level, such as 0.1 or 10%%")
    standard.add_argument(
        "--class",
        dest="property_class",
        metavar="NAME",
        help="residential (the default), newer, rural, income, income-small or vacant",
    )
    standard.add_argument("--trim", metavar="IQRS", help="where trimming starts (default: 1.5)")
    add_sales_flags(parser)


def run(args: argparse.Namespace) -> None:
    import pandas as pd

    from housesweep.config.standard import Standard
    from housesweep.files import console, write_table
    from housesweep.report.ratio_text import chasing_text, ratio_text
    from housesweep.stats.chasing import chasing_tests, sold_against_unsold
    from housesweep.stats.ratio_study import ratio_study
    from housesweep.tables.estimates import read_estimates

    given = {key: getattr(args, key) for key in Standard.model_fields}
    with flag_errors({"property_class": "class"}):
        standard = Standard(**{key: value for key, value in given.items() if value is not None})
    data = sales_data(args, target=args.price, prior=args.prior)
    roll = read_estimates(data, args.estimate, args.by, needs_dates=args.as_of is not None)
    as_of = args.as_of and pd.Timestamp(args.as_of)
    price = _adjusted(roll, args.as_of) if as_of else roll.price
    study = ratio_study(price, roll.values, roll.groups, standard)
    tests = {
        name: chasing_tests(roll.price, values, roll.dates, as_of)
        + (sold_against_unsold(*roll.changes[name]) if name in roll.changes else [])
        for name, values in roll.values.items()
    }
    if args.output:
        signs = {name: "; ".join(f.test for f in tests[name] if f.is_sign) for name in tests}
        study["sales_chasing"] = study["estimate"].map(signs).where(study["by"] == "", "")
        write_table(study, args.output)
    lines = [*roll.notes, ratio_text(study, standard), chasing_text(tests)]
    print(*lines, sep="\n", file=console(args.output))


def _adjusted(roll: Estimates, as_of: datetime.date) -> Floats:
    from housesweep.arrays import as_numbers
    from housesweep.stats.time_trend import Trend

    assert roll.dates is not None
    days, day = as_numbers(roll.dates), (as_of - datetime.date(1970, 1, 1)).days
    factors = Trend.fit(days, roll.price, roll.values.values()).factors(days, day)
    first, last = roll.dates.min().date(), roll.dates.max().date()
    note = (
        f"Prices are adjusted to {as_of} by the trend in their ratios: by "
        f"{factors[days.argmin()] - 1:+.1%} for {first}, and {factors[days.argmax()] - 1:+.1%} "
        f"for {last}."
    )
    if abs(min(max(as_of, first), last) - as_of).days > UNNOTED_DAYS:
        note += " The date is beyond the sales, where the market is taken to be level."
    roll.notes.append(note)
    return roll.price * factors
