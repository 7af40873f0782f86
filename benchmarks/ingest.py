"""Time the ingest of generated deeds, a file for each year, with a parcel roll to join.

    python benchmarks/ingest.py 1000000

The deeds write the id without the roll's punctuation. Some are for no price, some are for several
parcels, and some parcels have a second building.
"""

import argparse
import json
import multiprocessing
import sys
import tempfile
from pathlib import Path

from measure import HOUSESWEEP, measure, show, show_header

INGEST = """
import json, sys, time, yaml
from housesweep.config.data import Data
from housesweep.tables.ingest import ingest
ingested = ingest(Data(**yaml.safe_load(open("config.yaml"))["data"]))
print(json.dumps([time.process_time(), ingested.set_aside["reason"].value_counts().to_dict()]))
"""


def write_files(rows: int, folder: Path) -> None:
    import numpy as np
    import pandas as pd
    from generate import generate

    sales, random = generate(rows), np.random.default_rng(0)
    roll = sales.drop(columns=["sale_date", "price"]).drop_duplicates("parcel_id")
    sheds = roll.sample(frac=0.03, random_state=0).assign(living_area=300)
    roll = pd.concat([roll, sheds])
    roll["parcel_id"] = roll["parcel_id"].str[:4] + "-" + roll["parcel_id"].str[4:]
    roll.to_csv(folder / "roll.csv", index=False)

    deeds = sales[["parcel_id", "sale_date", "price"]].sort_values("sale_date", ignore_index=True)
    deed = pd.Series(random.random(rows) > 0.02).cumsum()
    deeds["sale_date"] = deeds.groupby(deed)["sale_date"].transform("first")
    deeds["price"] = deeds.groupby(deed)["price"].transform("sum") * (deed % 20 > 0)
    deeds["book_page"] = (deed // 500 + 1).astype(str) + "/" + (deed % 500).astype(str)
    for year, part in deeds.groupby(deeds["sale_date"].dt.year):
        part.to_csv(folder / f"deeds_{year}.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", type=int)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the files in here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        # In another process, since a child's peak memory starts from its parent's.
        writer = multiprocessing.Process(target=write_files, args=(args.rows, folder))
        writer.start()
        writer.join()
        deeds = sorted(path.name for path in folder.glob("deeds_*.csv"))
        flags = ["--target=price", "--parcels=roll.csv", "--force"]
        init = measure(HOUSESWEEP, "init", *deeds, *flags, folder=folder)
        ingest = measure(sys.executable, "-c", INGEST, folder=folder)
    show_header(f"{args.rows:,} sales", "Seconds", "Peak, GB")
    for name, measured in (("init", init), ("ingest", ingest)):
        show(name, f"{measured.seconds:.1f}", f"{measured.gigabytes:.2f}")
    cpu_seconds, reasons = json.loads(ingest.output)
    print(f"\nIngest took {cpu_seconds:.1f} CPU seconds, and set aside {reasons}.")


if __name__ == "__main__":
    main()
