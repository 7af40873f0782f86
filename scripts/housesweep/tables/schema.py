"""What each column is and does: decided once at ingest, then replayed on houses to price."""

from typing import Literal

from pydantic import BaseModel

from housesweep.config.data import Roles

ColumnType = Literal["number", "category", "date", "text"]
Role = Literal["target", "id", "date", "location", "deed", "address", "prior", "feature", "ignored"]


class Column(BaseModel):
    name: str
    type: ColumnType
    role: Role
    reason: str = ""
    # How the sales wrote the column. These settle what a lone house cannot.
    decimal: str | None = None
    day_first: bool | None = None
    unit: str | None = None
    span: tuple[float, float] | None = None  # The least and greatest size, zeros aside.
    usual: list[float] = []  # Rounded quantiles of the sizes, to tell another unit by.
    last_year: int | None = None  # The latest that two digits can mean, if not 2068.
    levels: list[str] = []


class Buildings(BaseModel):
    """The rows of a parcel are one property: the row with the largest `area`, or else the first."""

    area: str | None = None
    # The feature that holds the area of the other rows. It is computed, not read.
    other_area: str | None = None


class Schema(Roles):
    """In a typed table numbers are float64, dates datetime64, and the rest `str`."""

    columns: list[Column]
    # If so, the id still names a property, but tells the blend neither its place nor its history.
    id_ignored: bool = False
    parcels_id: str | None = None  # What the roll calls the id, if that is another name.
    buildings: Buildings | None = None
    deed: str | None = None
    # A part that is a number or a category is also a feature. The rest have the role `address`.
    address: list[str] = []
    prior: str | None = None
    labels: dict[str, str] = {}
    currency: str | None = None
    # The formula of each column that is made from others.
    derive: dict[str, str] = {}
    # The sales' code page, since a few houses are too little to tell one by.
    encoding: str | None = None

    @property
    def coordinates(self) -> tuple[str, str] | None:
        """The east and north columns."""
        if self.longitude and self.latitude:
            return self.longitude, self.latitude
        if self.x and self.y:
            return self.x, self.y
        return None

    @property
    def needed(self) -> list[str]:
        """The names of the predictors that houses must bring, since they are not derived."""
        return [column.name for column in self.predictors if column.name not in self.derive]

    @property
    def predictors(self) -> list[Column]:
        """The columns that a model may read, in file order. None is of type `text`."""
        return [c for c in self.columns if c.role in ("feature", "location", "date")]
