"""Which columns tell one kind of home from another: a flat from a house, say."""

import re

import pandas as pd

from housesweep.arrays import evenly
from housesweep.tables import names

KIND_NAME = re.compile(
    r"^((prop(erty)?|building|bldg|house|home|dwelling|flat|unit|land|use|objekt|woning) ?)*"
    r"(type?|use|class|kind|category|tipo|art)"
    r"( (code|cd|desc\w*|local|(de )?(bien|vivienda|inmueble|im[oó]vel)))?$"
)
MOST_KINDS = 60
SAMPLE = 5000
LEAST_EXPLAINED = 0.15
# How unlike, in log price, another kind makes a sale. A guess at the column counts for less.
NAMED_WEIGHT, GUESSED_WEIGHT = 0.5, 0.12


def kind_columns(sales: pd.DataFrame, effects: dict[str, float]) -> dict[str, float]:
    """Those so named, or else the category that best sorts homes by size, with their weights.

    `effects` has the columns that describe the home, each with how far it moves prices.
    """
    sales = sales.iloc[evenly(len(sales), SAMPLE)]
    numbers = [name for name in effects if sales[name].dtype.kind == "f"]
    few = [name for name in effects if 2 <= sales[name].nunique() <= MOST_KINDS]
    if named := [name for name in few if names.hints(KIND_NAME, name)]:
        return dict.fromkeys(named, NAMED_WEIGHT)
    ranks = sales[numbers].rank(pct=True).fillna(0)
    weights = pd.Series({name: effects[name] for name in numbers}, dtype=float)

    def explained(name: str) -> float:
        means = ranks.groupby(sales[name], dropna=False).transform("mean")
        shares = (means.var() / ranks.var()).fillna(0) - sales[name].nunique() / len(sales)
        return float(shares @ weights / max(weights.sum(), 1e-9))

    scores = {name: explained(name) for name in few if name not in numbers}
    best = max(scores, key=scores.__getitem__, default=None)
    return {best: GUESSED_WEIGHT} if best and scores[best] >= LEAST_EXPLAINED else {}
