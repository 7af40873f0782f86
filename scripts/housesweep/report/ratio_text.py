"""A ratio study in words and for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from housesweep.config.standard import Standard
from housesweep.report.words import percent, shortened
from housesweep.stats.chasing import MIN_SALES, Finding
from housesweep.stats.ratio_study import DECILE, TRIMMED, finest
from housesweep.stats.ratios import MEASURES, Measure, measures_under

GROUP_WIDTH = 40
NEGLIGIBLE_BIAS = 0.005
FOOTNOTE = (
    "* The whole 90% interval is outside the usual range.\n"
    "  The ranges are guidance, not a test against any standard."
)


def ratio_text(study: pd.DataFrame, standard: Standard) -> str:
    measures, study = measures_under(standard), finest(study)
    overall = study[study["by"] == ""]
    lines = [f"{overall['n'].iloc[0]:,} sales"]
    if note := overall["note"].iloc[0]:
        lines.append(f"Note: {note}.")
    for _, row in overall.dropna(subset="median_ratio").iterrows():
        lines += ["", _printable(row["estimate"]), _overall(row, measures)]
        lines.append(
            f"Trimmed leaves out {row['n'] - row[TRIMMED + 'n']:,} ratios over {standard.trim:g} "
            "interquartile ranges beyond a quartile."
        )
        lines.append(equity_sentence(study[study["estimate"] == row["estimate"]]))
    for by, groups in study[study["by"] != ""].groupby("by", sort=False):
        lines += ["", f"By {_printable(str(by))}", _groups(groups, measures, len(overall) > 1)]
    return "\n".join([*lines, "", FOOTNOTE])


def equity_sentence(study: pd.DataFrame) -> str:
    """Whether cheap homes are over-valued, and by how much, from the rows of one estimate."""
    study = finest(study)
    overall = study.iloc[0]
    if pd.isna(overall["prb"]):
        return "There are too few sales to tell whether cheap homes are over-valued."
    if overall["prb_low"] <= NEGLIGIBLE_BIAS and overall["prb_high"] >= -NEGLIGIBLE_BIAS:
        verdict = "Cheap homes are not clearly over-valued or under-valued against dear ones."
    else:
        regressive = overall["prb"] < 0
        usual = not MEASURES["prb"].is_outside(overall["prb"], overall["prb"])
        verdict = (
            f"Cheap homes are {'slightly ' * usual}{'over' if regressive else 'under'}-valued "
            f"against dear ones: each doubling of value {'lowers' if regressive else 'raises'} "
            f"the ratio by {percent(abs(overall['prb']), 1)}, which is "
            f"{'within' if usual else 'beyond'} the usual 5%."
        )
    bands = study[study["by"].str.startswith("value ")]
    if len(bands) < 2:
        return verdict
    part = "tenth" if bands["by"].iloc[0] == DECILE else "tier"
    cheap, dear = (bands["median_ratio"].iloc[at] / overall["median_ratio"] - 1 for at in (0, -1))
    return (
        f"{verdict} For its prices, the cheapest {part} is valued {_against(cheap)} the typical "
        f"home, and the dearest {_against(dear)} it."
    )


def chasing_verdict(findings: Sequence[Finding]) -> str:
    signs = sum(finding.is_sign for finding in findings)
    if not findings:
        return f"not tested, for want of {MIN_SALES} sales."
    if signs:
        return (
            f"likely, by {signs} of {len(findings)} tests. Its figures on the sales that it saw "
            "overstate how well unsold parcels are valued."
        )
    return f"no sign of it in {len(findings)} tests."


def chasing_text(tests: Mapping[str, Sequence[Finding]]) -> str:
    lines = []
    for name, findings in tests.items():
        lines += ["", f"Sales chasing in {_printable(name)}: {chasing_verdict(findings)}"]
        lines += [f"  {'!' if f.is_sign else ' '} {f.test}: {f.detail}" for f in findings]
    return "\n".join(lines)


def _against(gap: float) -> str:
    return f"{percent(abs(gap), 1)} {'above' if gap >= 0 else 'below'}"


def _overall(row: pd.Series, measures: dict[str, Measure]) -> str:
    lines = [
        f"{'Measure':<14}{'Value':>9}   {'90% interval':<18}"
        f"{'Trimmed':>9}   {'90% interval':<20}Usual range"
    ]
    for name, measure in measures.items():
        line = f"{measure.label:<14}"
        for kind in ("", TRIMMED):
            ends = (_number(measure, row[f"{kind}{name}_{end}"]) for end in ("low", "high"))
            interval = " to ".join(ends) if pd.notna(row[kind + name]) else ""
            line += f"{_marked(name, measure, row, kind):>10}  {interval:<18}"
        lines.append(f"{line}  {' to '.join(f'{end:g}' for end in measure.usual or ())}".rstrip())
    return "\n".join(lines)


def _groups(groups: pd.DataFrame, measures: dict[str, Measure], several: bool) -> str:
    rows: list[Any] = groups.to_dict("records")
    table = pd.DataFrame({"n": groups["n"].map("{:,}".format)})
    if several:
        table.insert(0, "Estimate", groups["estimate"].map(_printable))
    for name, measure in measures.items():
        table[measure.label] = [_marked(name, measure, row) for row in rows]
        if name == "cod":
            table["Trimmed"] = [_marked(name, measure, row, TRIMMED) for row in rows]
    table[""] = groups["note"]
    table.index = pd.Index([_printable(group) for group in groups["group"]])
    return table.to_string()


def _number(measure: Measure, value: float) -> str:
    return "-" if pd.isna(value) else f"{value:.{measure.decimals}f}"


def _marked(name: str, measure: Measure, row: pd.Series, kind: str = "") -> str:
    is_outside = name in row[f"{kind}outside_guidance"].split()
    return _number(measure, row[kind + name]) + ("*" if is_outside else " ")


def _printable(text: str) -> str:
    return shortened(text, GROUP_WIDTH)
