"""Write one house's evidence sheet: its price, what makes it up, and five similar sales.

  housesweep explain results/model.zip houses.csv --id 1461 -o house.html
  housesweep explain results/model.zip houses.csv --row 12 -o house.html

The page is printable and works offline. It needs only the model file, and gives the price that
predict gives.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from housesweep.cli.file_flags import add_file_flags, file_settings
from housesweep.cli.quick_start import import_boosters_alone
from housesweep.errors import UserError, nearest_choice

if TYPE_CHECKING:
    import pandas as pd

SEARCHED_IDS = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model.zip")
    parser.add_argument("houses", type=Path, metavar="HOUSES", help="CSV, Excel or parquet")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--id", metavar="ID", help="the house's value in the id column")
    which.add_argument("--row", type=int, metavar="N", help="its row in priced.csv, from 1")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.html", help="where the page goes"
    )
    parser.add_argument("--as-of", metavar="YYYY-MM-DD", help="price the house at this date")
    add_file_flags(parser)


def run(args: argparse.Namespace) -> None:
    with import_boosters_alone():
        _explain(args)


def _explain(args: argparse.Namespace) -> None:
    from housesweep.explain.evidence import gather_evidence
    from housesweep.files import check_output, write_text
    from housesweep.pricing.model import Model
    from housesweep.report.pages.evidence import evidence_sheet

    check_output(args.output, [args.model, args.houses], (".html", ".htm"))
    model = Model.load(args.model)
    houses = model.read(args.houses, file_settings(args))
    if args.id is not None:
        position = _position_of(args.id, houses.table, model.schema.id, args.houses)
    elif 1 <= args.row <= len(houses.table):
        position = args.row - 1
    else:
        raise UserError(f"--row {args.row}: {args.houses} has rows 1 to {len(houses.table):,}.")
    evidence = gather_evidence(model, houses, position, args.as_of)
    write_text(evidence_sheet(evidence, model), args.output)
    print(f"Row {evidence.row:,} is priced at {evidence.price:,.{model.decimals}f}: {args.output}")


def _position_of(wanted: str, houses: pd.DataFrame, column: str | None, file: Path) -> int:
    if column is None or column not in houses:
        lacking = f"{file} has no column '{column}'" if column else "the model has no id column"
        raise UserError(f"{lacking}. Choose the house with --row.")
    ids = houses[column]
    found = ids.index[ids == wanted.strip()]
    if found.empty:
        found = ids.index[ids.str.lower() == wanted.strip().lower()]
    if found.empty:
        hint = nearest_choice(wanted, ids.dropna()[:SEARCHED_IDS])
        raise UserError(f"{file} has no house with {column} '{wanted}'. {hint}")
    if len(found) > 1:
        rows = ", ".join(str(position + 1) for position in found[:10])
        raise UserError(f"{file} has {column} '{wanted}' in rows {rows}. Choose one with --row.")
    return int(found[0])
