"""The shape of a claims file: what papers published, and which cells measure it."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from housesweep.config.data import Section
from housesweep.config.load import read_yaml, validated
from housesweep.config.schema import Params


class Quantity(Section):
    """A metric of the cells in a study that match everything given."""

    study: str
    recipe: str | None = None
    model: str | None = None
    params: Params | None = None
    metric: str = "mae"

    def matches(self, study: str, recipe: str, model: str, params: dict[str, Any]) -> bool:
        return (
            study == self.study
            and self.recipe in (None, recipe)
            and self.model in (None, model)
            and self.params in (None, params)
        )


class Claim(Section):
    """A figure (`of`), an ordering (`lower` and `than`) or an equality (`of` and `equals`)."""

    paper: str
    claim: str
    published: float | None = None
    rounded_to: float = 0
    of: Quantity | None = None
    equals: Quantity | None = None
    lower: list[Quantity] = []
    than: list[Quantity] = []
    assumption: str

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        is_ordering = bool(self.lower and self.than)
        if is_ordering == bool(self.of and (self.equals or self.published is not None)):
            raise ValueError("give of and published, or of and equals, or lower and than")
        return self


class ClaimsFile(Section):
    # The claims say nothing about any other table.
    data_sha256: str
    holdout_share: float
    papers: dict[str, str]
    # Cells whose recipe removes outliers, to show what scoring only the other houses would do.
    outlier_protocol: list[Quantity] = []
    # Text that the claims refer to by YAML anchors.
    assumptions: dict[str, str] = {}
    claims: list[Claim]

    @classmethod
    def read(cls, path: Path) -> "ClaimsFile":
        return validated(cls, read_yaml(path), source=str(path))
