"""Compare house-price models fairly, and price houses with the best of them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from housesweep.errors import UserError
    from housesweep.pricing.estimator import PriceRegressor
    from housesweep.pricing.model import Model

__version__ = "0.1.0"
__all__ = ["Model", "PriceRegressor", "UserError"]

# Imported on first use: every job imports this package, and few need pandas.
_HOMES = {
    "PriceRegressor": "housesweep.pricing.estimator",
    "Model": "housesweep.pricing.model",
    "UserError": "housesweep.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'housesweep' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)
