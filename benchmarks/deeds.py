"""Run `init` and `run` on sales that are not all market sales, and score the prices.

    python benchmarks/deeds.py --dirty FOLDER... --office FOLDER

A dirty folder has sales.csv, houses.csv and truth.csv, each price in a column `Price`. The
office's folder has Charlottesville's deeds_*.csv, roll.csv, and later sales in truth.csv.
The output is a markdown table for each.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import HOUSESWEEP, measure, show, show_header

VALUATION_DATE, NEW_SINCE = "2021-01-01", 2018


def run(folder: Path, *init: object) -> Path:
    folder.mkdir(parents=True)
    measure(HOUSESWEEP, "init", *init, folder=folder)
    measure(HOUSESWEEP, "run", "-j1", folder=folder)
    return folder / "results"


def set_aside(results: Path) -> str:
    counts = pd.read_csv(results / "set_aside.csv")["reason"].value_counts()
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items()) or "none"


def log_error(estimates: pd.Series, prices: pd.Series) -> float:
    return float(np.abs(np.log(estimates / prices)).mean())


def dirty(case: Path, folder: Path) -> None:
    results = run(folder, case / "sales.csv", "--target=Price", "--houses", case / "houses.csv")
    priced, truth = pd.read_csv(results / "priced.csv"), pd.read_csv(case / "truth.csv")["Price"]
    held_out = pd.read_parquet(results / "pricing" / "held_out.parquet")
    show(
        case.name,
        set_aside(results),
        f"{log_error(priced['price'], truth):.3f}",
        f"{log_error(held_out['estimate'], held_out['price']):.3f}",
        f"{truth.between(priced['low'], priced['high']).mean():.0%}",
        f"{(priced['high'] / priced['low']).median():.2f}",
    )


def office(case: Path, folder: Path) -> None:
    deeds, roll = sorted(case.glob("deeds_*.csv")), case / "roll.csv"
    flags = ["--target=SaleAmount", "--parcels", roll, "--ignore=CurrentAssessedValue"]
    results = run(folder, *deeds, *flags)
    predict = ["predict", results / "model.zip", roll, "--as-of", VALUATION_DATE]
    measure(HOUSESWEEP, *predict, "-o", "values.csv", folder=folder)
    parcels = pd.read_csv(roll).assign(value=pd.read_csv(folder / "values.csv")["price"])
    parcels = parcels.sort_values("SquareFootageFinishedLiving", na_position="first")
    parcels = parcels.drop_duplicates("ParcelNumber", keep="last").astype({"ParcelNumber": str})
    parcels["ParcelNumber"] = parcels["ParcelNumber"].str.lstrip("0")
    sold = pd.read_csv(case / "truth.csv", dtype={"ParcelNumber": str})
    sold = sold.assign(ParcelNumber=sold["ParcelNumber"].str.lstrip("0")).merge(parcels)
    show_header("Values", "Sales", "Median ratio", "COD", f"Built since {NEW_SINCE}, over all")
    for name, column in (("housesweep", "value"), ("The city's roll", "CurrentAssessedValue")):
        ratios = sold[column] / sold["SaleAmount"]
        median = ratios.median()
        new = ratios[sold["YearBuilt"] >= NEW_SINCE].median() / median
        cod = 100 * (ratios - median).abs().mean() / median
        show(name, ratios.count(), f"{median:.3f}", f"{cod:.1f}", f"{new:.2f}")
    print(f"\nSet aside: {set_aside(results)}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dirty", nargs="+", type=Path, default=[], metavar="FOLDER")
    parser.add_argument("--office", type=Path, metavar="FOLDER")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the runs in here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = (args.keep or Path(scratch)).resolve()
        if args.dirty:
            show_header("Case", "Set aside", "Log error", "Held out", "In range", "High / low")
        for case in map(Path.resolve, args.dirty):
            dirty(case, runs / case.name)
        if args.office:
            office(args.office.resolve(), runs / "office")


if __name__ == "__main__":
    main()
