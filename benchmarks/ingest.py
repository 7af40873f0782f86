"""Time ingest on generated sales, in a process of its own, imports included.

    python benchmarks/ingest.py --rows 100000 1000000

The target for a CSV of 1,000,000 sales by 30 columns is under 30 s and 3 GB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

INGEST = """
import sys
from generate import ROLES
from housesweep.plan.data_config import Data
from housesweep.tables.ingest import ingest
print(len(ingest(Data(path=sys.argv[1], **ROLES)).sales))
"""
HERE = Path(__file__).resolve().parent
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def measure(path: Path) -> str:
    start = time.perf_counter()
    command = [sys.executable, "-c", INGEST, str(path)]
    with subprocess.Popen(command, cwd=HERE, stdout=subprocess.PIPE, text=True) as child:
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"Ingest failed on {path}.")
        sales = int(child.communicate()[0])
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * MAXRSS_BYTES / 1e9
    return f"{path.stat().st_size / 1e6:.0f} | {sales:,} | {seconds:.1f} | {cpu:.1f} | {peak:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000])
    parser.add_argument("--format", choices=["csv", "csv.gz", "parquet"], default="csv")
    arguments = parser.parse_args()
    print("| Rows | File, MB | Sales in use | Wall, s | CPU, s | Peak, GB |")
    print("|---|---|---|---|---|---|")
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"sales.{arguments.format}"
            # In another process: a child's peak memory starts from its parent's.
            subprocess.run([sys.executable, HERE / "generate.py", str(rows), path], check=True)
            print(f"| {rows:,} | {measure(path)} |", flush=True)


if __name__ == "__main__":
    main()
