"""The verdicts on published claims, arranged for the page."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from housesweep.report.words import NOTHING, fixed
from housesweep.stats.claims import NOT_REPRODUCED


@dataclass(frozen=True)
class ClaimLine:
    claim: str
    measure: str
    published: str
    measured: str
    interval: str
    verdict: str
    # Counted from 1, in the list under the tables.
    assumption: int
    # For an ordering: the verdict on the size of its published margin.
    margin: str
    # In words, if it was not reproduced.
    failure: str


@dataclass(frozen=True)
class Claims:
    citations: dict[str, str]
    by_paper: dict[str, list[ClaimLine]]
    assumptions: list[str]
    verdicts: dict[str, int]
    outlier_protocol: list[dict[Any, Any]]

    @classmethod
    def of(cls, table: pd.DataFrame, protocol: pd.DataFrame, papers: dict[str, str]) -> "Claims":
        assumptions = list(dict.fromkeys(table["assumption"]))
        by_paper: dict[str, list[ClaimLine]] = {}
        for claim in table.to_dict("records"):
            line = _line(claim, assumptions.index(claim["assumption"]) + 1)
            by_paper.setdefault(claim["paper"], []).append(line)
        verdicts = {str(verdict): n for verdict, n in table["verdict"].value_counts().items()}
        return cls(papers, by_paper, assumptions, verdicts, protocol.to_dict("records"))


def _line(claim: dict[Any, Any], assumption: int) -> ClaimLine:
    # Enough decimals for two digits of the interval's width.
    width = claim["high"] - claim["low"]
    decimals = min(max(1 - math.floor(math.log10(width)), 0), 6) if width > 0 else 3
    published, measured, low, high = (
        fixed(claim[name], decimals) for name in ("published", "measured", "low", "high")
    )
    interval = NOTHING if math.isnan(width) else f"{low} to {high}"
    has_margin = isinstance(claim["margin_verdict"], str)
    if " minus " not in claim["measure"]:
        failure = f"The paper gives {published}, but 95% of single splits give {interval}."
    elif claim["high"] < 0 or claim["low"] > 0:
        failure = f"The measured difference is {measured}, and chance allows only {interval}."
    else:
        splits = " to ".join(fixed(claim[f"margin_{end}"], decimals) for end in ("low", "high"))
        failure = f"The paper’s margin is {published}, but 95% of single splits give {splits}."
    if " minus " in claim["measure"] and claim["high"] < 0 and claim["published"] != 0:
        failure = f"The opposite holds. {failure}"
    return ClaimLine(
        claim["claim"],
        claim["measure"],
        published,
        measured,
        interval,
        claim["verdict"],
        assumption,
        claim["margin_verdict"] if has_margin else "",
        failure if claim["verdict"] == NOT_REPRODUCED else "",
    )
