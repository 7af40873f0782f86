"""A ratio study for the terminal."""

import pandas as pd

from housesweep.stats.ratios import MEASURES, Measure

GROUP_WIDTH = 40
FOOTNOTE = "* Outside the usual range. The ranges are guidance, not a test against any standard."


def ratio_text(study: pd.DataFrame) -> str:
    overall = study.iloc[0]
    lines = [f"{overall['n']:,} sales", ""]
    if pd.notna(overall["median_ratio"]):
        lines.append(f"{'Measure':<14}{'Value':>9}   {'90% interval':<20}Usual range")
        for name, measure in MEASURES.items():
            ends = (_number(measure, overall[f"{name}_{end}"]) for end in ("low", "high"))
            interval = " to ".join(ends) if pd.notna(overall[name]) else ""
            usual = " to ".join(f"{end:g}" for end in measure.usual or ())
            lines.append(f"{measure.label:<14}{_marked(name, overall):>10}  {interval:<20}{usual}")
    if overall["note"]:
        lines.append(f"Note: {overall['note']}.")
    for by, groups in study.iloc[1:].groupby("by", sort=False):
        table = pd.DataFrame({"n": groups["n"].map("{:,}".format)})
        for name, measure in MEASURES.items():
            table[measure.label] = [_marked(name, group) for _, group in groups.iterrows()]
        table[""] = groups["note"]
        table.index = pd.Index([_printable(group) for group in groups["group"]])
        lines += ["", f"By {_printable(str(by))}", table.to_string()]
    return "\n".join([*lines, "", FOOTNOTE])


def _number(measure: Measure, value: float) -> str:
    return "-" if pd.isna(value) else f"{value:.{measure.decimals}f}"


def _marked(name: str, group: pd.Series) -> str:
    is_unusual = name in str(group["outside_guidance"]).split()
    return _number(MEASURES[name], group[name]) + ("*" if is_unusual else " ")


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text[:GROUP_WIDTH])
