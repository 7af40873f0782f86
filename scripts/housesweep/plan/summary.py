"""What a run says when it ends."""

import csv
import itertools
import json
from collections.abc import Iterable
from pathlib import Path

from housesweep.config.studies import describe
from housesweep.plausibility import too_good_to_be_true

TOP_ROWS = 8
LISTED_FAILURES = 10
LABEL_WIDTH = 70
SHOWN_FILES = {
    "leaderboard.csv": "Leaderboard",
    "model.zip": "Model",
    "priced.csv": "Prices",
    "roll.xlsx": "Roll",
    "report.html": "Report",
}


def success_summary(written: Iterable[Path]) -> str:
    """Only of what this run wrote, since the rest of the folder may not have been asked for."""
    shown = [f for f in written if f.name in SHOWN_FILES and f.parent.name == "results"]
    shown = sorted(filter(Path.exists, shown), key=lambda file: (file.parent, file.name))
    lines = [line for file in shown if file.name == "leaderboard.csv" for line in _top_rows(file)]
    return "\n".join([*lines, "", *(f"{SHOWN_FILES[f.name]}: {f.resolve()}" for f in shown)])


def _top_rows(leaderboard: Path) -> list[str]:
    with leaderboard.open(encoding="utf-8", newline="") as file:
        top = list(itertools.islice(csv.DictReader(file), TOP_ROWS))
    lines = ["", f"{'MAE':>12} {'RMSLE':>7} {'Tied':>5}  Model, recipe and study"]
    for row in top:
        model = describe(row["model"], json.loads(row["params"]))[:LABEL_WIDTH]
        mae, tied = float(row["mae"]), "yes" if row["tied_with_best"] == "True" else "no"
        lines.append(
            f"{mae:>12,.{0 if mae >= 1000 else 2}f} {float(row['rmsle']):>7.4f} {tied:>5}  "
            f"{model}, {row['recipe']}, {row['study']}"
        )
    if top and (warning := too_good_to_be_true(float(top[0]["mdape"]))):
        lines += ["", warning]
    return lines


def failure_summary(failures: list[str]) -> str:
    lines = ["", "The run did not finish.", *(f"- {line}" for line in failures[:LISTED_FAILURES])]
    if len(failures) > LISTED_FAILURES:
        lines.append(f"- and {len(failures) - LISTED_FAILURES} more")
    lines.append(
        "Finished fits are kept, and the same command carries on from them. Until it ends, any "
        "leaderboard, report or model.zip is that of an earlier run."
    )
    return "\n".join(lines)
