"""What a rule hands its step. A step knows no other path."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import pandas as pd

from housesweep.errors import UserError
from housesweep.learning.folds import Folds
from housesweep.tables.schema import Schema


class SkippedError(UserError):
    """A failure that a later job will raise, so that the jobs beside this one are not lost."""


@dataclass
class Job:
    """The readers below go by the names that the rules give their inputs."""

    input: SimpleNamespace
    output: SimpleNamespace
    params: SimpleNamespace
    threads: int

    @classmethod
    def of(cls, told: dict[str, Any]) -> Self:
        def paths(named: dict[str, str | list[str]]) -> SimpleNamespace:
            return SimpleNamespace(
                **{k: Path(v) if isinstance(v, str) else [*map(Path, v)] for k, v in named.items()}
            )

        params = SimpleNamespace(**told["params"])
        return cls(paths(told["input"]), paths(told["output"]), params, told["threads"])

    @cached_property
    def schema(self) -> Schema:
        return Schema(**read_json(self.input.ingest)["schema"])

    def sales(self, columns: list[str] | None = None) -> pd.DataFrame:
        return pd.read_parquet(self.input.sales, columns=columns and list(dict.fromkeys(columns)))

    @cached_property
    def prices(self) -> pd.Series:
        return self.sales([self.schema.target])[self.schema.target]

    @cached_property
    def folds(self) -> Folds:
        return Folds.read(self.input.folds)

    def held_out(self) -> pd.DataFrame:
        """The `fold`, `sale`, `block` and true `price` of each row that the fits price."""
        return self.folds.priced(self.prices)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
