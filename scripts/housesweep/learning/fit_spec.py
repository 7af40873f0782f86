"""One model at one setting, as a study asks for it."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, Self

from housesweep.config.catalogue import price_column
from housesweep.config.studies import describe
from housesweep.errors import UserError
from housesweep.learning.fit_file import FitFile
from housesweep.learning.fitting import fit_folds
from housesweep.learning.learners import learner_class
from housesweep.learning.learners.plain import Learner
from housesweep.learning.own_code import imported
from housesweep.learning.variants import Variant


@dataclass(frozen=True)
class FitSpec:
    model: str
    estimator: str
    learner: str
    params: dict[str, Any]
    # The tree counts to price at, ascending; empty if the parameters say everything.
    trees: list[int]
    seed: int

    @classmethod
    def of(cls, spec: dict[str, Any]) -> Self:
        return cls(**{field.name: spec[field.name] for field in fields(cls)})

    @classmethod
    def of_column(cls, spec: dict[str, Any], column: str) -> Self:
        """For fitting one row of the leaderboard again, without the other tree counts."""
        return cls.of(spec | {"trees": [n for n in spec["trees"] if price_column(n) == column]})

    def make_learner(self, variant: Variant, threads: int) -> Learner:
        return learner_class(self.learner)(
            imported(self.estimator),
            self.params,
            self.trees,
            variant.native_categories,
            self.seed,
            threads,
        )

    def fit(self, variants: Iterable[Variant], threads: int, stored: dict[str, Any]) -> FitFile:
        """The held-out prices of every fold, with `stored` as their specification."""
        with self.blamed():
            return fit_folds(lambda fold: self.make_learner(fold, threads), variants, stored)[0]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name the setting in a library's warnings and errors."""
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: print(f"Note: {self.model}: {message}")
                yield
        except (MemoryError, UserError):
            raise
        except Exception as error:
            # Whatever a library throws here comes from a setting that the user chose.
            cause = str(error).partition("Stack trace:")[0].strip()
            raise UserError(
                f"{describe(self.model, self.params)} raised {type(error).__name__}: {cause}"
            ) from error
