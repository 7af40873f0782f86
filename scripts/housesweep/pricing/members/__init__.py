"""The portfolio. To add a member, subclass `Member` and list it in config/catalogue.py."""

import importlib
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, SerializeAsAny

from housesweep.arrays import Array
from housesweep.config.catalogue import MEMBERS
from housesweep.pricing.features.features import Features
from housesweep.pricing.numerics import by_size
from housesweep.pricing.state import State

# No longer fitted, but in models of format 1.
RETIRED = {"kriged_linear": "linear.KrigedLinear"}


class Member(State):
    """Learns log prices, less the market level, from the pricing features."""

    name: str
    # Its share of the blend on a small, a medium and a large table, before any evidence.
    PRIOR: ClassVar[tuple[float, float, float]]

    @classmethod
    def prior(cls, sales: int) -> float:
        return by_size(sales, *cls.PRIOR)

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int, effort: float = 1) -> Self:
        """`effort` is the share of the usual trees or networks to train."""
        raise NotImplementedError(f"{cls.__name__} only prices in models that were saved with it")

    @abstractmethod
    def predict(self, features: Features) -> Array: ...


def member_class(name: str) -> type[Member]:
    module, _, class_name = (RETIRED.get(name) or MEMBERS[name].home).partition(".")
    found: type[Member] = getattr(importlib.import_module(f"{__name__}.{module}"), class_name)
    return found


def _restored(value: Any) -> Any:
    return member_class(value["name"]).model_validate(value) if isinstance(value, dict) else value


# A field that holds a member of any kind.
StoredMember = Annotated[SerializeAsAny[Member], BeforeValidator(_restored)]
