"""How a saved model has held up on new sales, and whether to refit it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom, binomtest

from housesweep.stats.ratios import cod

CONFIDENCE = 0.9
FEWEST_IN_A_MONTH, FEWEST_FOR_A_VERDICT = 5, 30
# The latest three months are judged apart, with earlier sales too if they have fewer than this.
RECENT_MONTHS, FEWEST_RECENT = 3, 100
LEVELS = (0.95, 1.05)
LEAST_COVERAGE = 0.85
ALL, RECENT = "all", "recent"
COLUMNS = [
    "period",
    "n",
    *(f"{name}{end}" for name in ("median_ratio", "coverage") for end in ("", "_low", "_high")),
    "cod",
    "coverage_at_level",
    "problems",
]


@dataclass(frozen=True)
class Verdict:
    # None if the sales are too few to tell.
    refit: bool | None
    reasons: list[str]


def by_month(sales: pd.DataFrame) -> pd.DataFrame:
    """Each month, the recent sales and all. `sales` has `date`, `price`, `estimate` and a range."""
    dates = sales["date"]
    periods = {str(month): part for month, part in sales.groupby(dates.dt.to_period("M"))}
    if periods:
        start = (dates.max().to_period("M") - (RECENT_MONTHS - 1)).start_time
        recent = sales[dates >= min(start, dates.nlargest(FEWEST_RECENT).min())]
        if len(recent) < len(sales):
            periods[RECENT] = recent
    rows = [{"period": name} | _scores(part) for name, part in (periods | {ALL: sales}).items()]
    return pd.DataFrame(rows, columns=COLUMNS).fillna({"problems": ""})


def verdict(table: pd.DataFrame) -> Verdict:
    """By the recent sales, since those are what the next prices will meet, or else by all."""
    judged = table[table["period"].isin([RECENT, ALL]) & (table["n"] >= FEWEST_FOR_A_VERDICT)]
    if judged.empty:
        return Verdict(None, [f"A verdict needs {FEWEST_FOR_A_VERDICT} new sales."])
    failing = judged[judged["problems"] != ""]
    row = (judged if failing.empty else failing).iloc[0]
    gap = row["median_ratio"] - 1
    reasons = [
        f"On {'the latest' if row['period'] == RECENT else 'all'} {row['n']:,} sales its prices "
        f"are {abs(gap):.1%} too {'high' if gap > 0 else 'low'} at the median, and its 90% ranges "
        f"held {row['coverage']:.0%}."
    ]
    if "level" in row["problems"]:
        reasons.append("The market has moved away from the model's forecast.")
    if "spread" in row["problems"]:
        reasons.append(
            f"Even at the right level they would hold {row['coverage_at_level']:.0%}, so it also "
            "tells houses apart less well than it did."
        )
    return Verdict(not failing.empty, reasons)


def _scores(sales: pd.DataFrame) -> dict[str, Any]:
    count = len(sales)
    if count < FEWEST_IN_A_MONTH:
        return {"n": count}
    price, estimate, low, high = sales[["price", "estimate", "low", "high"]].to_numpy(float).T
    ratios = np.sort(estimate / price)
    level = float(np.median(ratios))
    rank = max(int(binom.ppf((1 - CONFIDENCE) / 2, count, 0.5)) - 1, 0)
    held, at_level = (
        int(((low <= paid) & (paid <= high)).sum()) for paid in (price, price * level)
    )
    share, share_at_level = (
        binomtest(hits, count).proportion_ci(CONFIDENCE, "wilson") for hits in (held, at_level)
    )
    problems = {
        "level": ratios[-1 - rank] < LEVELS[0] or ratios[rank] > LEVELS[1],
        "coverage": share.high < LEAST_COVERAGE,
        "spread": share_at_level.high < LEAST_COVERAGE,
    }
    return {
        "n": count,
        "median_ratio": level,
        "median_ratio_low": ratios[rank],
        "median_ratio_high": ratios[-1 - rank],
        "coverage": held / count,
        "coverage_low": share.low,
        "coverage_high": share.high,
        "cod": float(cod(price, estimate)),
        "coverage_at_level": at_level / count,
        "problems": " ".join(name for name, found in problems.items() if found),
    }
