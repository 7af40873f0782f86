"""A check of a saved model, for the terminal."""

import pandas as pd

from housesweep.report.words import fixed, percent
from housesweep.stats.monitoring import LEAST_COVERAGE, LEVELS, verdict

HEADLINES = {True: "refit the model.", False: "no need to refit.", None: "too few sales to tell."}
FOOTNOTE = (
    "Level is the median of estimate / price, and spread is the COD.\n"
    f"* The whole 90% interval is outside {LEVELS[0]} to {LEVELS[1]} for the level, or under "
    f"{LEAST_COVERAGE:.0%} for the coverage.\n"
    "  The spread is marked if the coverage would be that low even at the right level."
)


def check_text(table: pd.DataFrame) -> str:
    lines = [f"{'Month':<9}{'Sales':>9}{'Level':>9} {'Spread':>9} {'Coverage':>10}"]
    for row in table.to_dict("records"):
        level, spread, coverage = (
            "*" if name in row["problems"] else " " for name in ("level", "spread", "coverage")
        )
        lines.append(
            f"{row['period']:<9}{row['n']:>9,}{fixed(row['median_ratio'], 3):>9}{level}"
            f"{fixed(row['cod'], 1):>9}{spread}{percent(row['coverage']):>10}{coverage}".rstrip()
        )
    found = verdict(table)
    conclusion = " ".join([f"Verdict: {HEADLINES[found.refit]}", *found.reasons])
    return "\n".join([*lines, "", FOOTNOTE, "", conclusion])
