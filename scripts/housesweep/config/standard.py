"""What a ratio study is judged against."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from housesweep.config.data import Section

# By class of property, after the IAAO's Standard on Ratio Studies.
COD_RANGES = {
    "residential": (5, 15),
    "newer": (5, 10),
    "rural": (5, 20),
    "income": (5, 15),
    "income-small": (5, 20),
    "vacant": (5, 25),
}


def _share(given: object) -> object:
    if isinstance(given, str) and given.strip().endswith("%"):
        return float(given.strip(" %")) / 100
    return given


def _at_most_whole(share: float) -> float:
    if share > 1:
        raise ValueError(f"{share:g} is {share:.0%}, and the most is 100%: write 10% or 0.1, say")
    return share


def _known_class(name: str) -> str:
    if name not in COD_RANGES:
        raise ValueError(f"'{name}' is no class of property: choose from {', '.join(COD_RANGES)}")
    return name


# Written as 0.1 or as 10%.
Percentage = Annotated[float, BeforeValidator(_share), Field(gt=0), AfterValidator(_at_most_whole)]


class Standard(Section):
    # The share of market value at which the law has property assessed.
    level: Percentage = 1
    property_class: Annotated[str, AfterValidator(_known_class)] = "residential"
    # In interquartile ranges beyond the quartiles.
    trim: float = Field(1.5, gt=0, allow_inf_nan=False)
