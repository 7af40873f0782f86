"""The `data` section of config.yaml: which file, how to read it, and its columns' roles."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A part of config.yaml. Unknown keys are mistakes, and a column may be named 2019."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FileSettings(Section):
    """What settles a file that could be read in more than one way."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None


class Data(FileSettings):
    path: str
    target: str
    id: str | None = None
    date: str | None = None
    latitude: str | None = None
    longitude: str | None = None
    x: str | None = None
    y: str | None = None
    ignore: list[str] = []
    categorical: list[str] = []
