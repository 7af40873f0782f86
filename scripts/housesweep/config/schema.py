"""The shape and the defaults of config.yaml."""

import datetime
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from housesweep.config.data import Data, FileSettings, Section, Texts, listed
from housesweep.config.standard import Percentage, Standard

MAX_SPLITS = 200
MAX_TRIALS = 1000
WORDS = {"none": None, "null": None, "true": True, "false": False}


def typed(value: JsonValue) -> JsonValue:
    """YAML leaves `1e-3` and `None` as text, and so does `--config` with nested values."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[+-]?\d+", value):
        return int(value)
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", value, re.IGNORECASE):
        return float(value)
    return WORDS.get(value.lower(), value)


def filled(value: object) -> object:
    """A key with nothing after it is a section with every default."""
    return {} if value is None else value


Value = Annotated[JsonValue, AfterValidator(typed)]
Params = Annotated[dict[str, Value], BeforeValidator(filled)]
Values = Annotated[list[Value], BeforeValidator(listed), Field(min_length=1)]
Options = Annotated[list[JsonValue], BeforeValidator(listed), Field(min_length=1)]
Metric = Literal["mae", "rmse", "rmsle", "mse", "mse_log", "mdape", "cod"]
Share = Annotated[float, Field(gt=0, le=1)]
Method = Literal["kfold", "holdout", "time", "area"]


class Validation(Section):
    method: Method = "kfold"
    folds: int = Field(5, ge=2)
    repeats: int = Field(1, ge=1)
    test_share: float | None = Field(None, gt=0, lt=1)
    area: str | None = None
    compare: bool = False

    @property
    def splits(self) -> int:
        return self.repeats * (1 if self.method == "holdout" else self.folds)

    def used_by(self, method: Method) -> dict[str, Any]:
        """Only the keys that a method reads, so that the others make no fit stale."""
        keys = {
            "kfold": {"folds", "repeats"},
            "holdout": {"repeats", "test_share"},
            "time": {"folds", "test_share"},
            "area": {"folds", "repeats", "area"},
        }
        return self.model_dump(include=keys[method]) | {"method": method}

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.method == "time" and self.repeats > 1:
            raise ValueError("time has only one order, so it cannot be repeated: set repeats to 1")
        if self.splits > MAX_SPLITS:
            raise ValueError(f"{self.splits:,} folds in all is above the limit of {MAX_SPLITS}")
        return self


def _with_params(value: object) -> object:
    return {value: {}} if isinstance(value, str) else value


def _transformers(value: object) -> object:
    return [] if str(value).lower() == "none" else listed(value)


# A name or an import path, which may carry parameters.
Named = Annotated[dict[str, Params], BeforeValidator(_with_params), Field(min_length=1)]


class Recipe(Section):
    """Cleaning options, in the order in which they apply."""

    drop: Texts = []
    years: Literal["keep", "ages"] = "keep"
    missing: Literal["mean", "median", "drop_columns", "keep"] = "mean"
    skewed: Literal["keep", "log"] = "keep"
    outliers: Literal["keep", "iqr"] = "keep"
    blank_category: Literal["missing", "most_frequent"] = "missing"
    categories: Literal["drop", "onehot", "ordinal", "native", "target", "keep"] = "onehot"
    max_levels: int = Field(50, ge=1, le=1000)
    scale: Literal["none", "standard"] = "none"
    target: Literal["price", "log"] = "price"
    transform: Annotated[list[Named], BeforeValidator(_transformers)] = []

    @property
    def transformers(self) -> list[tuple[str, dict[str, Any]]]:
        return [pair for named in self.transform for pair in named.items()]

    @property
    def is_raw(self) -> bool:
        """Whether the typed columns pass as they are."""
        kept = {self.years, self.missing, self.skewed, self.categories} == {"keep"}
        return kept and (self.blank_category, self.scale) == ("missing", "none")


class Range(Section):
    """Whole numbers if both ends are whole, with both ends included."""

    low: Annotated[int | float, BeforeValidator(typed)]
    high: Annotated[int | float, BeforeValidator(typed)]
    log: bool = False

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("low must not exceed high, and must be above 0 on a log scale")
        return self


class Choice(Section):
    values: Values


def _dimension(value: object) -> Range | Choice:
    if isinstance(value, dict):
        return Range.model_validate(value)
    return Choice.model_validate({"values": value})


class Search(Section):
    method: Literal["random", "tpe"] = "random"
    draws: int = Field(ge=1)
    space: dict[str, Annotated[Range | Choice, BeforeValidator(_dimension)]] = Field(min_length=1)


class Study(Section):
    title: str | None = None
    models: Annotated[list[Named], BeforeValidator(listed), Field(min_length=1)]
    recipes: Annotated[list[str], BeforeValidator(listed), Field(min_length=1)] | None = None
    params: Params = {}
    grid: Annotated[dict[str, Values], Field(min_length=1)] = {}
    search: Search | None = None
    vary: dict[str, Options] = {}
    ablation: dict[str, JsonValue] = {}
    train_share: Annotated[list[Share], BeforeValidator(listed), Field(min_length=1)] = [1.0]
    metric: Metric | None = None
    repeats: int = Field(1, ge=1, le=20)

    @property
    def is_tuned(self) -> bool:
        return self.search is not None and self.search.method == "tpe"

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.search and self.is_tuned and self.search.draws > MAX_TRIALS:
            raise ValueError(f"a tpe search has at most {MAX_TRIALS:,} draws")
        if self.is_tuned and self.repeats > 1:
            raise ValueError("a tpe search cannot have repeats of its own: set validation.repeats")
        return self


class SavedRow(Section):
    """Which row of the studies to save: the best of those that match."""

    study: str | None = None
    recipe: str | None = None
    model: str | None = None
    params: Params = {}


def _saved_row(value: object) -> object:
    return None if value == "blend" else {"model": value} if isinstance(value, str) else value


class Pricing(FileSettings):
    """The file settings are those of `houses`."""

    houses: str | None = None
    model: Annotated[SavedRow | None, BeforeValidator(_saved_row)] = None
    equity: bool = False


class Roll(Standard):
    as_of: datetime.date
    district: str | None = None
    large_change: Percentage = 0.25


def _unless_false(value: object) -> object:
    return None if str(value).lower() == "false" else filled(value)


class Report(Section):
    ratios_by: str | None = None
    formats: Annotated[list[Literal["png", "svg", "pdf"]], BeforeValidator(listed)] = ["png"]


class Config(Section):
    data: Data
    validation: Annotated[Validation, BeforeValidator(filled)] = Validation()
    seed: int = Field(0, ge=0, lt=2**31)
    metric: Metric = "mae"
    recipes: dict[str, Annotated[Recipe, BeforeValidator(filled)]] = Field(
        {"default": Recipe()}, min_length=1
    )
    studies: Annotated[dict[str, Study], BeforeValidator(filled)] = {}
    pricing: Annotated[Pricing | None, BeforeValidator(_unless_false)] = None
    roll: Annotated[Roll | None, BeforeValidator(_unless_false)] = None
    report: Annotated[Report, BeforeValidator(filled)] = Report()
    claims: str | None = None
    # The user's own, for their own rules.
    custom: Any = None

    @model_validator(mode="before")
    @classmethod
    def _dated_sales_default_to_time(cls, raw: Any) -> Any:
        data, validation = raw.get("data"), raw.get("validation") or {}
        if isinstance(data, dict) and data.get("date") and isinstance(validation, dict):
            return raw | {"validation": {"method": "time"} | validation}
        return raw

    @model_validator(mode="before")
    @classmethod
    def _a_roll_needs_a_saved_model(cls, raw: Any) -> Any:
        return {"pricing": {}} | raw if _unless_false(raw.get("roll", False)) else raw

    @model_validator(mode="after")
    def _roll_has_what_it_needs(self) -> Self:
        needs = {
            "a pricing section, whose model values the parcels": self.pricing,
            "data.parcels, the file of all parcels": self.roll_file,
            "data.id, which tells a parcel's own sales": self.data.id or self.data.parcels,
            "data.date, the date of each sale": self.data.date,
        }
        if self.roll and (missing := [need for need, given in needs.items() if not given]):
            raise ValueError(f"a roll needs {missing[0]}")
        return self

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        if not self.studies and self.pricing is None:
            raise ValueError("there is nothing to run: add a study, or a pricing section")
        repeated = [name for name, study in self.studies.items() if study.repeats > 1]
        if repeated and self.validation.method not in ("kfold", "area"):
            raise ValueError(f"studies.{repeated[0]}.repeats needs validation by kfold or area")
        if self.validation.method not in self.possible_methods:
            raise ValueError(
                "validation by time needs data.date"
                if self.validation.method == "time"
                else "validation by area needs a district column in validation.area, or "
                "coordinates in data.latitude and data.longitude, or in data.x and data.y"
            )
        return self

    @property
    def houses_settings(self) -> dict[str, Any]:
        own = (self.pricing or Pricing()).model_dump(
            include=set(FileSettings.model_fields), exclude_none=True
        )
        return self.data.for_other_file().model_dump() | own

    @property
    def roll_file(self) -> str | None:
        """Where the sales carry their parcels' columns already, the houses are the parcels."""
        return self.data.parcels or (self.pricing.houses if self.pricing else None)

    @property
    def roll_settings(self) -> dict[str, Any]:
        own = self.data.for_other_file().model_dump() | {"decimal": self.data.decimal}
        return own if self.data.parcels else self.houses_settings

    @property
    def possible_methods(self) -> list[Method]:
        data = self.data
        methods: list[Method] = ["kfold", "holdout"]
        if data.date:
            methods.append("time")
        if self.validation.area or (data.latitude and data.longitude) or (data.x and data.y):
            methods.append("area")
        return methods
