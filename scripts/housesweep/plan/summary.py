"""What a run says when it ends."""

import csv
import itertools
import json
from collections.abc import Iterable
from pathlib import Path

from housesweep.config.studies import describe
from housesweep.plan import paths
from housesweep.plan.tasks import Task

TOP_ROWS = 8
LISTED_FAILURES = 10
LABEL_WIDTH = 70


def success_summary(tasks: Iterable[Task]) -> str:
    current = {Path(file) for task in tasks if task.stamp and task.is_done for file in task.outputs}
    if paths.LEADERBOARD not in current:
        return ""
    with paths.LEADERBOARD.open(encoding="utf-8", newline="") as file:
        top = list(itertools.islice(csv.DictReader(file), TOP_ROWS))
    lines = ["", f"{'MAE':>12} {'RMSLE':>7} {'Tied':>5}  Model, recipe and study"]
    for row in top:
        model = describe(row["model"], json.loads(row["params"]))[:LABEL_WIDTH]
        mae, tied = float(row["mae"]), "yes" if row["tied_with_best"] == "True" else "no"
        lines.append(
            f"{mae:>12,.{0 if mae >= 1000 else 2}f} {float(row['rmsle']):>7.4f} {tied:>5}  "
            f"{model}, {row['recipe']}, {row['study']}"
        )
    files = {
        "Leaderboard": paths.LEADERBOARD,
        "Model": paths.MODEL,
        "Prices": paths.PRICED,
        "Report": paths.REPORT,
    }
    lines += ["", *(f"{name}: {path.resolve()}" for name, path in files.items() if path in current)]
    return "\n".join(lines)


def failure_summary() -> str:
    failures = sorted(paths.FAILURES.glob("*.txt"))
    lines = ["", "The run did not finish."]
    lines += [f"- {file.read_text('utf-8')}" for file in failures[:LISTED_FAILURES]]
    if len(failures) > LISTED_FAILURES:
        lines.append(f"- and {len(failures) - LISTED_FAILURES} more, in {paths.FAILURES}")
    lines.append("Finished fits are kept: the same command carries on from them.")
    if paths.PREVIOUS.exists():
        lines.append(f"Results that no longer match the config are in {paths.PREVIOUS}.")
    if paths.MODEL.exists():
        lines.append(f"{paths.MODEL} is the last model that was saved in full.")
    return "\n".join(lines)
