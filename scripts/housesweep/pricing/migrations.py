"""Bringing a model that an earlier release saved up to today's format. Prices stay the same."""

from collections.abc import Callable
from typing import Any

Stored = dict[str, Any]


def _from_1(saved: Stored) -> None:
    saved["intervals"] = saved.pop("ranges") | {"widest": None}
    pricer = saved["pricer"]
    recipe = pricer.get("preparer", pricer)
    encoder = recipe["encoder"] = recipe.pop("reader")
    imputer = encoder["imputer"] = encoder.pop("filler")
    imputer["unexplained"] = imputer.pop("doubt")
    if kriging := recipe.get("kriging"):
        kriging["covariates"] = kriging.pop("traits")
        kriging |= {"count": 32, "jitter": 0}


# Each turns its format into the next.
MIGRATIONS: dict[int, Callable[[Stored], None]] = {1: _from_1}
VERSION = max(MIGRATIONS) + 1


def migrated(saved: Stored) -> Stored:
    for version in range(saved["version"], VERSION):
        MIGRATIONS[version](saved)
    return saved | {"version": VERSION}
