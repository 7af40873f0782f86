"""The rows of one or several sales files as one table, each knowing where it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

import numpy as np

from housesweep.arrays import Integers, Mask
from housesweep.config.data import FileSettings
from housesweep.tables.formats.cells import RawTable
from housesweep.tables.values.conventions import Conventions


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each file by as few of its folders as tell them apart, since pages leave the machine."""
    parts = {path: PurePath(path).parts for path in paths}
    depth = 1
    while len({p[-depth:] for p in parts.values()}) < len(set(parts.values())):
        depth += 1
    return {path: "/".join(p[-depth:]) for path, p in parts.items()}


@dataclass(frozen=True)
class Origins:
    """Each row's file, as a place in `files`, and its data row in that file, counted from 1."""

    files: list[str]
    file: Integers
    row: Integers
    is_roll: bool = False

    @classmethod
    def of(cls, tables: list[RawTable]) -> "Origins":
        sizes = [len(table) for table in tables]
        rows = np.concatenate([np.arange(1, size + 1) for size in sizes])
        return cls([t.source for t in tables], np.repeat(np.arange(len(sizes)), sizes), rows)

    def names(self, rows: Integers) -> list[str]:
        return [self.files[file] for file in self.file[rows].tolist()]

    @cached_property
    def short_files(self) -> list[str]:
        return list(short_names(self.files).values())

    def place(self, row: int) -> str:
        """`row 7`, with its file where there are several."""
        several = len(self.files) > 1 or self.is_roll
        return f"row {self.row[row]}" + (
            f" of {self.short_files[self.file[row]]}" if several else ""
        )


@dataclass
class Records(RawTable):
    """A table whose rows were gathered from files. Messages point at the rows of those files."""

    origins: Origins = field(kw_only=True)

    @classmethod
    def of(cls, table: RawTable) -> "Records":
        if isinstance(table, Records):
            return table
        return cls(**vars(table), origins=Origins.of([table]))

    def origins_of(self, name: str) -> Origins:
        return self.origins

    def file_of(self, name: str) -> RawTable:
        """The columns that were written by the same conventions as this one."""
        return self

    def where(self, name: str, chosen: Mask) -> str:
        return self.cell(name, int(np.argmax(self.columns[name].spread(chosen, False))))

    def cell(self, name: str, row: int) -> str:
        origins = self.origins_of(name)
        file, text = origins.files[origins.file[row]], self.columns[name].text(row)
        return f"{file}, row {origins.row[row]}, column '{name}': '{text}'"


def guessed_alike(tables: Sequence[RawTable]) -> dict[str, str]:
    """The guessed settings that hold for every file, and so could be written for them all."""
    first, *others = (table.guessed for table in tables)
    return {key: value for key, value in first.items() if all(o.get(key) == value for o in others)}


def conventions_by_column(table: Records, settings: FileSettings | None) -> dict[str, Conventions]:
    """The sales and the roll may come from programs that write numbers and dates differently."""
    files = {name: table.file_of(name) for name in table.columns}
    shared = {file.source: Conventions(file, settings, table.notes) for file in files.values()}
    return {name: shared[file.source] for name, file in files.items()}
