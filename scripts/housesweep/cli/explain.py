"""Write evidence sheets: a house's price, comparable sales adjusted to it, and what makes it up.

  housesweep explain results/model.zip houses.csv --id 1461 -o house.html
  housesweep explain results/model.zip houses.csv --id 7 --id 9 -o sheets --comparables grid.csv

A sheet is printable and works offline. It needs only the model file, and gives the price that
predict gives, which for a roll's model is the value on the roll.
"""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from housesweep.cli.file_flags import add_file_flags, file_settings
from housesweep.cli.quick_start import import_boosters_alone
from housesweep.errors import UserError

if TYPE_CHECKING:
    from housesweep.explain.evidence import Evidence

PAGE_SUFFIXES = (".html", ".htm")
MOST_HOUSES, MOST_COMPARABLES = 20_000, 10
LONGEST_NAME = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model.zip")
    parser.add_argument("houses", type=Path, metavar="HOUSES", help="CSV, Excel or parquet")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="a page ending in .html, or a folder"
    )
    parser.add_argument("--comparables", type=Path, metavar="GRID.csv", help="save the grid")
    parser.add_argument("--as-of", metavar="YYYY-MM-DD", help="price the houses at this date")
    which = parser.add_argument_group("which houses", "--id and --row may be repeated.")
    which.add_argument("--id", action="append", default=[], help="a value in the id column")
    which.add_argument(
        "--row", action="append", default=[], type=int, metavar="N", help="a data row, from 1"
    )
    which.add_argument("--ids", type=Path, metavar="FILE", help="a list or a table of ids")
    which.add_argument("--all", action="store_true", help="every house in HOUSES")
    sales = parser.add_argument_group("which comparables", "Name a sale as the grid does.")
    sales.add_argument("--count", type=int, default=5, metavar="N", help="how many (default: 5)")
    for flag, meaning in (("--add", "also show this sale"), ("--exclude", "never use this sale")):
        sales.add_argument(flag, action="append", default=[], metavar="SALE", help=meaning)
    add_file_flags(parser)


def run(args: argparse.Namespace) -> None:
    if not (args.id or args.row or args.ids or args.all):
        raise UserError("choose the houses with --id, --row, --ids or --all.")
    if args.output is None and args.comparables is None:
        raise UserError("give -o for the sheets, --comparables for the grid, or both.")
    if not 1 <= args.count <= MOST_COMPARABLES:
        raise UserError(f"--count is {args.count}, and must be from 1 to {MOST_COMPARABLES}.")
    if both := set(args.add) & set(args.exclude):
        raise UserError(f"sale '{min(both)}' is both added and excluded. Choose one.")
    with import_boosters_alone():
        _explain(args)


def _explain(args: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from housesweep.explain.evidence import Choice, Explainer
    from housesweep.explain.grid import grid_table
    from housesweep.explain.subjects import choose_houses, listed_ids, priced_subjects
    from housesweep.files import check_output, console, write_table, write_text
    from housesweep.pricing.model import Model
    from housesweep.report.pages.evidence import Sheets

    inputs = [args.model, args.houses, *filter(None, [args.ids])]
    if args.comparables:
        check_output(args.comparables, inputs)
    model = Model.load(args.model)
    houses = model.read(args.houses, file_settings(args))
    ids = [*args.id, *(listed_ids(args.ids, model.schema.id) if args.ids else ())]
    positions = choose_houses(houses.table, model.schema, ids, args.row, args.all, args.houses)
    if len(positions) > MOST_HOUSES:
        raise UserError(
            f"{len(positions):,} houses are above the limit of {MOST_HOUSES:,} in one call. "
            "Choose fewer with --ids."
        )
    is_folder = args.output is not None and _is_folder(args.output, len(positions), inputs)
    out = console(args.comparables if args.output is None or is_folder else args.output)

    grids, taken, unsupported = [], set[str](), 0
    with threadpool_limits(1):
        priced = priced_subjects(model, houses, positions, args.as_of)
        explainer = Explainer(model, Choice(args.count, args.add, args.exclude))
        sheets = Sheets(explainer)
        for evidence in explainer.explain(houses.table, priced, args.as_of):
            grids.append((evidence.name, evidence.grid))
            unsupported += not evidence.grid.supports(evidence.priced["price"])
            if args.output:
                page = args.output / _file_name(evidence, taken) if is_folder else args.output
                if is_folder:
                    check_output(page, inputs, PAGE_SUFFIXES)
                write_text(sheets.sheet(evidence), page)
    if args.comparables:
        write_table(grid_table(grids, explainer.factors), args.comparables)

    written = ", ".join(map(str, filter(None, [args.output, args.comparables])))
    if len(positions) == 1:
        row, price = priced["row"].iloc[0], priced["price"].iloc[0]
        print(f"Row {row:,} is priced at {price:,.{model.decimals}f}: {written}", file=out)
    else:
        print(f"Explained {len(priced):,} of {len(positions):,} houses: {written}", file=out)
    if unpriced := len(positions) - len(priced):
        print(f"{unpriced:>9,}  with no price to explain: nothing usable", file=out)
    if unsupported:
        print(f"{unsupported:>9,}  whose middle comparable is over 10% from the price", file=out)


def _is_folder(output: Path, houses: int, inputs: list[Path]) -> bool:
    from housesweep.files import STANDARD_OUTPUT, check_output, check_writable

    is_page = output.suffix.lower() in PAGE_SUFFIXES or output == STANDARD_OUTPUT
    if output.is_dir() or not (is_page or output.exists() or (output.suffix and houses == 1)):
        check_writable(output)
        return True
    if houses > 1:
        raise UserError(f"{houses:,} sheets do not fit in {output}. Give -o the name of a folder.")
    check_output(output, inputs, PAGE_SUFFIXES)
    return False


def _file_name(evidence: Evidence, taken: set[str]) -> str:
    """The id, as far as it is safe in a path, and with the row where two would clash."""
    name = re.sub(r"[^\w.-]+", "-", evidence.name).strip(".")[:LONGEST_NAME] or "house"
    while name.casefold() in taken:
        name += f"-row-{evidence.priced['row']}"
    taken.add(name.casefold())
    return f"{name}.html"
