"""A table before typing. A column holds each distinct text once, so that it is parsed once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from housesweep.arrays import Integers, Mask, evenly
from housesweep.tables.names import unique_names

Texts: TypeAlias = Any  # A pyarrow array of strings; pyarrow ships no type hints.

# `None` is absent on purpose: it is a kind of veneer, garage or basement.
BLANKS = frozenset(
    ["", "-", "--", "–", "\u2014", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n"]
    + [f"#{error}" for error in ("n/a", "div/0!", "value!", "ref!", "name?", "num!", "null!")]
)
NO_ANSWER = (
    r"(?i)^(none|-?inf|unknown|missing|not (available|known|applicable)"
    r"|tb[acd]|k\.? ?a\.?|[?.x*]+)$"
)
PADDING = " \t\r\n\0\x1a\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
# Put before a number that the file stored as a number, where no decimal mark is in doubt.
STORED = "\ue000"
SAMPLE_SIZE = 2_000
LONGEST_WHOLE_FLOAT = 1e18


def matches(texts: Texts, pattern: str) -> Mask:
    found = pc.match_substring_regex(texts, pattern).fill_null(False)
    return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)


@dataclass(frozen=True)
class Cells:
    """One column. `codes` holds each row's place in `texts`, or -1 for a blank.

    `unknown` has the blanks that were spelled out, such as NA, for ids to come back as written.
    """

    codes: Integers
    texts: Texts
    stored: Mask
    unknown: "Cells | None" = None

    @classmethod
    def from_texts(cls, column: Texts) -> "Cells":
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        raw = column.fill_null("").dictionary_encode()
        texts = pc.utf8_trim(raw.dictionary, PADDING)
        # Exports write ="02134" to keep a zero in a spreadsheet, and '=A to keep a formula inert.
        for start, guarded in (('="', r'^="(.*)"$'), ("'", r"^'([=@+-].*)$")):
            if pc.any(pc.starts_with(texts, start)).as_py():
                texts = pc.replace_substring_regex(texts, guarded, r"\1")

        def only(chosen: Any) -> "Cells":
            tidy = pc.if_else(chosen, texts, None).dictionary_encode()
            codes = tidy.indices.fill_null(-1).to_numpy()[raw.indices.to_numpy()]
            stored = pc.starts_with(tidy.dictionary, STORED).to_numpy(zero_copy_only=False)
            return cls(codes, pc.utf8_ltrim(tidy.dictionary, STORED), stored)

        blank = pc.is_in(pc.ascii_lower(texts), pa.array(BLANKS, texts.type))
        spelled = pc.and_(blank, pc.not_equal(texts, ""))
        unknown = only(spelled) if pc.any(spelled).as_py() else None
        return replace(only(pc.invert(blank)), unknown=unknown)

    @classmethod
    def from_typed(cls, column: Any) -> "Cells":
        """From a pyarrow column of any type."""
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_float16(column.type):
            column = column.cast(pa.float32())
        kind = column.type
        if isinstance(kind, pa.BaseExtensionType) or pa.types.is_nested(kind):
            return cls.from_values(column.to_pandas())
        if pa.types.is_null(kind):
            return cls.from_values([None] * len(column))
        encoded = column.dictionary_encode()
        distinct = encoded.dictionary
        try:
            texts = distinct.cast(pa.large_string())
        except pa.ArrowException:  # Bytes that are not text, such as a geometry.
            return cls.from_values(column.to_pylist())
        if pa.types.is_floating(kind):
            # Arrow writes a long whole number, such as a parcel id, with an exponent.
            values = distinct.to_numpy(zero_copy_only=False).astype(float)
            whole = (np.abs(values) < LONGEST_WHOLE_FLOAT) & (values == np.round(values))
            digits = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.large_string())
            texts = pc.if_else(pa.array(whole), digits, texts)
        tidy = cls.from_texts(texts)
        numeric = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        rows = encoded.indices.fill_null(-1).to_numpy()
        unknown = None
        if tidy.unknown and not numeric:
            unknown = replace(tidy.unknown, codes=np.append(tidy.unknown.codes, -1)[rows])
        stored = np.full(len(tidy.texts), numeric)
        return cls(np.append(tidy.codes, -1)[rows], tidy.texts, stored, unknown)

    @classmethod
    def from_values(cls, values: Any) -> "Cells":
        return cls.from_texts(pa.array([spell(value) for value in values], pa.large_string()))

    @cached_property
    def counts(self) -> Integers:
        """How many rows hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    @property
    def filled(self) -> Mask:
        return np.asarray(self.codes >= 0)

    @cached_property
    def sample(self) -> "Cells":
        """Enough of the filled cells to guess from."""
        filled = np.flatnonzero(self.filled)
        if len(filled) <= SAMPLE_SIZE:
            return self
        return self.take(filled[evenly(len(filled), SAMPLE_SIZE)])

    def count(self, chosen: Mask) -> int:
        """How many rows hold one of the chosen texts."""
        return int(self.counts[chosen].sum())

    def share(self, chosen: Mask) -> float:
        return self.count(chosen) / max(int(self.counts.sum()), 1)

    def spread(self, per_text: NDArray[Any], blank: Any) -> NDArray[Any]:
        """A value for each row, from a value for each distinct text."""
        return np.append(per_text, np.array([blank], dtype=per_text.dtype))[self.codes]

    def take(self, rows: Integers | Mask) -> "Cells":
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:] > 0
        renumbered = np.append(np.cumsum(used, dtype=np.int32) - 1, np.int32(-1))
        texts, unknown = self.texts.filter(pa.array(used)), self.unknown and self.unknown.take(rows)
        return Cells(renumbered[codes], texts, self.stored[used], unknown)

    def text(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])].as_py()) if self.codes[row] >= 0 else ""

    def series(self, spellings: Texts | None = None) -> "pd.Series[str]":
        texts = self.texts if spellings is None else spellings
        return pd.Series(texts.take(pa.array(self.codes, mask=~self.filled)), dtype="str")

    def as_written(self) -> "pd.Series[str]":
        return self.series().fillna(self.unknown.series()) if self.unknown else self.series()


def spell(value: object) -> str:
    """A spreadsheet's or a DataFrame's value as the text of a cell."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < LONGEST_WHOLE_FLOAT
        return str(int(value)) if whole else f"{STORED}{float(value)!r}"
    return str(value)


@dataclass
class RawTable:
    """The data rows of a file. `broken` marks rows whose cells do not line up with the header."""

    source: str
    columns: dict[str, Cells]
    broken: Mask
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    # Columns that a typed file stores as text, although it stores others as numbers.
    labels: frozenset[str] = frozenset()
    # File settings that were left open and that change what is read, with the values chosen.
    guessed: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.broken)

    def filled_per_row(self) -> Integers:
        filled = np.zeros(len(self), dtype=np.int64)
        for cells in self.columns.values():
            filled += cells.filled
        return filled

    def take(self, rows: Mask) -> "RawTable":
        if rows.all():
            return self
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, broken=self.broken[rows])

    def where(self, name: str, chosen: Mask) -> str:
        """Points a message at the first row that holds one of a column's chosen texts."""
        cells = self.columns[name]
        row = int(np.argmax(cells.spread(chosen, False)))
        return f"{self.source}, row {row + 1}, column '{name}': '{cells.text(row)}'"


def from_frame(frame: pd.DataFrame, source: str = "The table") -> RawTable:
    columns = {}
    for name, (_, values) in zip(unique_names(frame.columns), frame.items(), strict=True):
        try:
            columns[name] = Cells.from_typed(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError):  # Numbers and texts in one column.
            columns[name] = Cells.from_values(values)
    return RawTable(source, columns, np.zeros(len(frame), dtype=bool))
