"""The `data` section of config.yaml: which file, how to read it, and its columns' roles."""

import datetime
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator, model_validator

SEPARATOR_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
    "space": " ",
}
DECIMAL_NAMES = {"point": ".", "dot": ".", "comma": ","}


def _as_text(value: object) -> object:
    """Undo YAML's reading of an unquoted `No` or `2020-01-31`."""
    return str(value) if isinstance(value, bool | datetime.date) else value


def listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _as_rule(value: object) -> object:
    return value if isinstance(value, dict | KeepRule) else {"values": value}


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(listed)]


class Section(BaseModel):
    """A part of config.yaml. Unknown keys are mistakes, and a column may be named 2019."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FileSettings(Section):
    """What settles a file that could be read in more than one way."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    # For a file that is not Unicode, in place of a guess. The houses and the roll get the sales'.
    fallback_encoding: str | None = None
    same_scale: Texts = []

    @field_validator("encoding", "fallback_encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(
                f"'{name}' is not an encoding; usual ones are utf-8, utf-16 and windows-1252"
            ) from None
        return name

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if given is None:
            return None
        separator = SEPARATOR_NAMES.get(given.lower(), given)
        if len(separator) != 1 or separator in '"\r\n':
            raise ValueError(f"the separator is one character, such as ';', or tab, not '{given}'")
        return separator

    @field_validator("decimal", mode="before")
    @classmethod
    def _decimal_mark(cls, given: object) -> object:
        return DECIMAL_NAMES.get(given.lower(), given) if isinstance(given, str) else given

    def for_other_file(self) -> "FileSettings":
        """What the sales' settings say about the houses' file, which may be in another format.

        The schema remembers the decimal mark and the date order, for where that file shows neither.
        """
        return FileSettings(fallback_encoding=self.encoding or self.fallback_encoding)


class KeepRule(Section):
    """What one column must hold for its row to be kept. Every part that is given must pass."""

    values: Texts = []
    contains: Texts = []
    exclude: Texts = []
    min: Text | None = None
    max: Text | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.values or self.contains or self.exclude or self.min or self.max):
            raise ValueError("give the values to keep, or contains, exclude, min or max")
        return self


class Roles(BaseModel):
    """The columns that say what a sale fetched, and which, when and where it was."""

    target: str
    id: str | None = None
    date: str | None = None
    latitude: str | None = None
    longitude: str | None = None
    x: str | None = None
    y: str | None = None


class Data(Roles, FileSettings):
    path: str | list[str]
    parcels: str | None = None
    review: str | None = None
    parcels_id: str | None = None
    deed: str | None = None
    year_built: str | None = None
    address: Texts = []
    prior: str | None = None
    ignore: Texts = []
    categorical: Texts = []
    numeric: Texts = []
    allow_leaks: Texts = []
    keep: dict[str, Annotated[KeepRule, BeforeValidator(_as_rule)]] = {}
    until: datetime.date | None = None
    validate_sales: bool = True
    derive: dict[str, Text] = {}
    labels: dict[str, Text] = {}
    currency: str | None = None

    @field_validator("path", mode="before")
    @classmethod
    def _one_file_or_several(cls, given: object) -> object:
        paths = given if isinstance(given, list) else [given]
        if not paths or not all(isinstance(path, str) for path in paths):
            raise ValueError("give the name of the sales file, or a list of such names")
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise ValueError(f"{twice[0]} is listed twice")
        return given

    @property
    def sales_files(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path

    @property
    def source(self) -> str:
        """The sales files as a page or a message names them."""
        first, *others = self.sales_files
        if len(others) > 1:
            return f"{first} and {len(others)} more files"
        return " and ".join(self.sales_files)

    @property
    def files(self) -> list[str]:
        """Every input: the sales files, then the parcel roll and the review file if given."""
        return [*self.sales_files, *filter(None, (self.parcels, self.review))]

    def with_files(self, paths: Iterable[str | Path]) -> Self:
        """A copy that reads these paths, which are in the order of `files`."""
        moved = dict(zip(self.files, map(str, paths), strict=True))
        path = moved[self.path] if isinstance(self.path, str) else [moved[p] for p in self.path]
        others = {key: moved.get(getattr(self, key)) for key in ("parcels", "review")}
        return self.model_copy(update={"path": path, **others})

    @model_validator(mode="after")
    def _coordinates_come_in_pairs(self) -> Self:
        for first, second in (("latitude", "longitude"), ("x", "y")):
            if (getattr(self, first) is None) != (getattr(self, second) is None):
                raise ValueError(f"give both {first} and {second}, or neither")
        if self.latitude and self.x:
            raise ValueError("give latitude and longitude, or x and y, not both pairs")
        return self
