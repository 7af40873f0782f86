"""The workbook from which a board reviews the roll."""

from pathlib import Path

import pandas as pd

from housesweep.config.schema import Roll
from housesweep.files import SHEET_ROWS, write_workbook
from housesweep.pricing.model import Model
from housesweep.report import words
from housesweep.report.ratio_text import chasing_verdict, equity_sentence
from housesweep.roll import changes
from housesweep.roll.parcels import published
from housesweep.roll.study import RollStudy
from housesweep.stats.ratio_study import TRIMMED, finest
from housesweep.stats.ratios import MEASURES

MONEY = "value low high prior assessed sale_price median_value total_prior total_assessed"
COUNTS = "parcels sold large_rises large_falls n"
CHANGES = "change total_change median_change"


def write_board_workbook(
    roll: pd.DataFrame,
    study: RollStudy,
    set_aside: pd.DataFrame,
    model: Model,
    terms: Roll,
    path: Path,
) -> None:
    name, large = model.schema.id or "id", terms.large_change
    sheets = {
        "Summary": _summary(roll, study, len(set_aside), model, terms),
        **_in_sheets("Parcels", published(roll, name)),
        "By district": changes.by_district(roll, large),
        "By value decile": changes.by_decile(roll, large),
        "Sold and unsold": changes.sold_and_unsold(roll, large),
        "Ratio study": _ratios(study.table),
        "Largest changes": published(changes.largest_changes(roll), name),
        **_in_sheets("Sales set aside", set_aside),
    }
    money = f"#,##0.{'0' * model.decimals}".rstrip(".")
    formats = (
        dict.fromkeys(MONEY.split(), money)
        | dict.fromkeys(COUNTS.split(), "#,##0")
        | dict.fromkeys(CHANGES.split(), "+0.0%;-0.0%;0.0%")
        | {
            f"{kind}{name}{end}": f"0.{'0' * measure.decimals}"
            for name, measure in MEASURES.items()
            for kind in ("", TRIMMED)
            for end in ("", "_low", "_high")
        }
    )
    write_workbook(sheets, path, formats)


def _in_sheets(name: str, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    starts = range(0, max(len(table), 1), SHEET_ROWS)
    return {
        f"{name} {number}" if start else name: table[start : start + SHEET_ROWS]
        for number, start in enumerate(starts, 1)
    }


def _ratios(study: pd.DataFrame) -> pd.DataFrame:
    first = ["by", "group", "estimate", "n", *MEASURES, "outside_guidance"]
    first += [TRIMMED + name for name in first[3:]]
    return finest(study)[[*first, *study.columns.drop(first)]]


def _summary(
    roll: pd.DataFrame, study: RollStudy, set_aside: int, model: Model, terms: Roll
) -> pd.DataFrame:
    def amount(value: float) -> str:
        return words.in_currency(words.fixed(value, model.decimals), model.schema.currency)

    total = changes.totals(roll, terms.large_change)
    large = words.percent(terms.large_change)
    lines = {
        "Valuation date": words.day(terms.as_of),
        "Parcels": f"{len(roll):,}, of which {roll['value'].count():,} have a value",
        "Total market value": amount(roll["value"].sum()),
        "Legal level": f"{words.number(100 * terms.level)}% of market value",
        "Total assessed value": amount(total["total_assessed"]),
    }
    if roll["change"].notna().any():
        lines |= {
            "Total prior value": amount(total["total_prior"]),
            "Change in the total": words.signed(words.percent(total["total_change"], 1))
            + ", over the parcels that have both values",
            "Median change": words.signed(words.percent(total["median_change"], 1)),
            f"Changes over {large}": f"{total['large_rises']:,} up, {total['large_falls']:,} down",
        }
    lines |= {
        "Parcels with a flag": f"{(roll['flags'] != '').sum():,}",
        "Sales": f"{len(model.sales):,} used, {set_aside:,} set aside",
        "Sold parcels": f"{total['sold']:,}, each valued without its own sales",
        "Ratio study": f"{study.table['n'].iloc[0]:,} sales since {words.day(study.since)}, moved "
        "to the valuation date by the market index",
    }
    for name, findings in study.chasing.items():
        rows = study.table[study.table["estimate"] == name]
        figures = (
            f"{measure.label} {words.fixed(rows[key].iloc[0], measure.decimals)}"
            for key, measure in MEASURES.items()
            if key in ("median_ratio", "cod", "prd", "prb")
        )
        lines |= {
            f"Ratios of the {name}": ", ".join(figures),
            f"Equity of the {name}": equity_sentence(rows),
            f"Sales chasing in the {name}": " ".join(
                [chasing_verdict(findings), *(f.detail for f in findings if f.is_sign)]
            ),
        }
    notices = [("Note", notice) for notice in model.notices]
    return pd.DataFrame([*lines.items(), *notices], columns=["The roll", "In short"])
