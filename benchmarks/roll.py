"""The roll and its evidence, on an assessor's own files.

    python benchmarks/roll.py OFFICE [--case FOLDER] [--parcels 1000000]

OFFICE has deeds_*.csv, roll.csv, later_deeds.csv and truth.csv, under Charlottesville's column
names. A case is a folder as in pricing.py, whose houses get evidence sheets too.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from measure import HOUSESWEEP, measure, show, show_header

from housesweep.stats.ratios import cod, prb, prd

ID, PRICE, PRIOR, AS_OF = "ParcelNumber", "SaleAmount", "CurrentAssessedValue", "2021-01-01"
RAISED_PARCELS, RISE, SHEETS = 30, 1.2, 200


def read(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype={ID: str, "sale_date": str})


def run_roll(folder: Path, deeds: pd.DataFrame, parcels: Path) -> pd.DataFrame:
    folder.mkdir()
    deeds.to_csv(folder / "deeds.csv", index=False)
    roles = ["--target", PRICE, "--parcels", parcels, "--prior", PRIOR, "--as-of", AS_OF]
    measure(HOUSESWEEP, "init", "deeds.csv", *roles, folder=folder)
    return rerun(folder, studies={})


def rerun(folder: Path, **sections: object) -> pd.DataFrame:
    config = yaml.safe_load((folder / "config.yaml").read_text())
    (folder / "config.yaml").write_text(yaml.safe_dump(config | sections))
    measure(HOUSESWEEP, "run", folder=folder)
    return read(folder / "results/roll.csv").set_index(ID)


def show_ratios(name: str, values: pd.Series, sales: pd.DataFrame) -> None:
    sales = sales.assign(value=values.reindex(sales[ID]).to_numpy()).dropna(subset="value")
    price, value = sales[PRICE].to_numpy(float), sales["value"].to_numpy(float)
    figures = (f"{cod(price, value):.1f}", f"{prd(price, value):.3f}", f"{prb(price, value):.3f}")
    show(name, len(sales), *figures)


def show_evidence(name: str, folder: Path, houses: Path, prices: pd.Series) -> None:
    """`prices` has a value for each row of `houses`, or for its first rows."""
    rows = np.linspace(1, len(prices), SHEETS).astype(int)
    which = [word for row in rows for word in ("--row", row)]
    outputs = ["-o", "sheets", "--comparables", "grid.csv"]
    run = measure(
        HOUSESWEEP, "explain", "results/model.zip", houses, *which, *outputs, folder=folder
    )
    grid = pd.read_csv(folder / "grid.csv")
    middles = np.median(grid["adjusted_price"].to_numpy().reshape(SHEETS, -1), axis=1)
    close = np.abs(middles / prices.to_numpy()[rows - 1] - 1) <= 0.1
    gross = grid.iloc[:, 3:-1].abs().sum(axis=1) / grid["price"]
    show(name, f"{close.mean():.0%}", f"{gross.median():.0%}", f"{run.seconds:.0f}")


def office(data: Path, scratch: Path) -> None:
    deeds = pd.concat(map(read, sorted(data.glob("deeds_*.csv"))))
    folder, truth = scratch / "office", read(data / "truth.csv")
    roll = run_roll(folder, deeds, data / "roll.csv")
    last_year = (
        roll[roll["sale_date"] >= "2020"].reset_index().rename(columns={"sale_price": PRICE})
    )

    chosen = last_year[ID].sample(RAISED_PARCELS, random_state=0)
    raised = deeds.assign(**{PRICE: deeds[PRICE] * np.where(deeds[ID].isin(chosen), RISE, 1)})
    moves = np.log(run_roll(scratch / "raised", raised, data / "roll.csv")["value"] / roll["value"])
    followed = (moves[chosen].mean() - moves.drop(chosen).mean()) / np.log(RISE)
    print(f"\nRaised parcels follow {followed:.1%} of the rise, relative to the rest.")
    large = roll["change"].abs() > 0.25
    flagged = roll["flags"].str.contains("large change", na=False)
    print(f"Changes over 25%: {large.sum():,}, of which {(large & flagged).sum():,} are flagged.")

    show_header("Sheets", "Middle comparable within 10%", "Median gross adjustment", "Seconds")
    show_evidence("roll", folder, data / "roll.csv", roll["value"][read(data / "roll.csv")[ID]])
    later = [data / "later_deeds.csv", "--parcels", data / "roll.csv"]
    print(
        "",
        measure(HOUSESWEEP, "check", "results/model.zip", *later, folder=folder).output,
        sep="\n",
    )

    equitable = rerun(folder, pricing={"equity": True})
    show_header("Values", "Sales", "COD", "PRD", "PRB")
    for name, values in {"new": roll, "with equity": equitable}.items():
        show_ratios(f"{name}, on the sales of 2020", values["value"], last_year)
        show_ratios(f"{name}, on later sales", values["value"], truth)
    show_ratios("prior, on the sales of 2020", roll["prior"], last_year)
    show_ratios("prior, on later sales", roll["prior"], truth)
    held_out = pd.read_parquet(folder / "results/pricing/held_out.parquet")
    errors = held_out[["plain", "equitable"]].sub(held_out["price"], axis=0).abs().mean()
    print(f"\nEquity changes the held-out MAE by {errors['equitable'] / errors['plain'] - 1:+.1%}.")


def case(data: Path, scratch: Path) -> None:
    roles = json.loads((data / "case.json").read_text())
    flags = [word for key in roles.keys() - {"split"} for word in (f"--{key}", roles[key])]
    houses = data / "houses.parquet"
    measure(HOUSESWEEP, "init", data / "sales.parquet", *flags, "--houses", houses, folder=scratch)
    measure(HOUSESWEEP, "run", "--until", "price", folder=scratch)
    show_header("Sheets", "Middle comparable within 10%", "Median gross adjustment", "Seconds")
    show_evidence(data.name, scratch, houses, pd.read_csv(scratch / "results/priced.csv")["price"])


def large_roll(data: Path, scratch: Path, count: int) -> None:
    """The office's parcels, and altered copies of them scattered over the town."""
    parcels, random = read(data / "roll.csv"), np.random.default_rng(0)
    copies = parcels.sample(count - parcels[ID].nunique(), replace=True, random_state=0)
    copies[ID] = [f"9{number:08}" for number in range(len(copies))]
    for name, spread in {"Longitude": 3e-5, "Latitude": 5e-5, "LOTSQFT": 0.1, PRIOR: 0.1}.items():
        copies[name] = (copies[name] * random.normal(1, spread, len(copies))).round(5)
    pd.concat([parcels, copies]).to_csv(scratch / "parcels.csv", index=False)
    deeds = pd.concat(map(read, sorted(data.glob("deeds_*.csv"))))
    run_roll(scratch / "large", deeds, scratch / "parcels.csv")
    results = scratch / "large/results"
    show_header("Job", "Seconds")
    for job in ("roll", "roll_study", "report"):
        used = pd.read_csv(results / f"benchmarks/{job}.tsv", sep="\t").iloc[0]
        show(job, f"{used['s']:.0f}")
    size = (results / "report.html").stat().st_size
    print(f"\n{count:,} parcels: the report is {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("office", type=Path)
    parser.add_argument("--case", type=Path, help="only this case's evidence")
    parser.add_argument("--parcels", type=int, help="only a roll of this many parcels")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if args.case:
            case(args.case.resolve(), Path(temporary))
        elif args.parcels:
            large_roll(args.office.resolve(), Path(temporary), args.parcels)
        else:
            office(args.office.resolve(), Path(temporary))
