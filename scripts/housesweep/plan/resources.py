"""Threads, memory and run time for each job, scaled to the table."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from housesweep.config.catalogue import model_entry
from housesweep.plan.fits import Spec

BASE_MB = 500
BASE_MINUTES = 2
# Cluster nodes can be several times slower than the machine that the rates come from.
TIME_MARGIN = 4
SHORT_SECONDS = 300
BIG_TABLE_ROWS = 100_000
# Before the sales have been read, only their files' size is known.
CELLS_PER_BYTE = {".parquet": 1.5, ".gz": 1.0}
GUESSED_COLUMNS = 30
FOREST_BYTES_PER_ROW_AND_TREE = 100


@dataclass(frozen=True)
class Demand:
    """Rates measured with benchmarks/scale.py."""

    # Peak memory for each cell of the table, for each row, and whatever the table.
    cell_bytes: float = 100
    row_bytes: float = 0
    mb: float = 0
    # CPU time for a million cells.
    seconds: float = 2
    # The cap on one-hot levels, where the job works on the widened table.
    levels: int = 1
    # The most that it can use on a small table, and on a big one.
    threads: tuple[int, int] = (1, 1)


def prepare_demand(variant: Spec, splits: int) -> Demand:
    return Demand(cell_bytes=40, seconds=0.5 * splits, levels=_levels(variant))


def fit_demand(fit: Spec, splits: int) -> Demand:
    entry = model_entry(fit["model"])
    count = fit["trees"][-1] if fit["trees"] else fit["params"].get("n_estimators")
    if searched := fit.get("space", {}).get("n_estimators"):
        count = searched.get("high") or searched["values"][-1]
    size = count if isinstance(count, int) and count > 0 else 100
    demand = Demand(cell_bytes=40, seconds=entry.cost * splits * size / 100, levels=_levels(fit))
    if entry.learner != "forest":
        return demand
    threads = min(math.ceil(size / 125), 8), 8
    return replace(demand, row_bytes=FOREST_BYTES_PER_ROW_AND_TREE * size, threads=threads)


def guessed_cells(*sources: Path) -> float:
    present = filter(Path.exists, sources)
    return sum(f.stat().st_size * CELLS_PER_BYTE.get(f.suffix.lower(), 0.3) for f in present)


class Sizer:
    """Snakemake asks again just before each job, by when the table's true shape is known."""

    def __init__(self, shape_file: Path, sources: list[Path]) -> None:
        self._file, self._read_at = shape_file, 0.0
        self._rows = math.ceil(guessed_cells(*sources) / GUESSED_COLUMNS)
        self._columns, self._levels = GUESSED_COLUMNS, list[int]()

    def resources(self, demand: Demand | Callable[[Any], Demand]) -> dict[str, object]:
        """Each retry asks for twice as much."""

        def of(wildcards: Any) -> Demand:
            return demand(wildcards) if callable(demand) else demand

        def memory(wildcards: Any, attempt: int) -> int:
            return math.ceil(self.megabytes(of(wildcards)) * 2.0 ** (attempt - 1))

        def minutes(wildcards: Any, attempt: int) -> int:
            needed = BASE_MINUTES + TIME_MARGIN * self.seconds(of(wildcards)) / 60
            return math.ceil(needed * 2.0 ** (attempt - 1))

        # The Slurm profile allows one turn at a time, as the plugin runs a group's jobs.
        return {"mem_mb": memory, "runtime": minutes, "turn": 1}

    def threads(self, demand: Demand) -> int:
        self._refresh()
        return demand.threads[self._rows > BIG_TABLE_ROWS]

    def megabytes(self, demand: Demand) -> float:
        size = self._cells(demand) * demand.cell_bytes + self._rows * demand.row_bytes
        return BASE_MB + demand.mb + size / 1e6

    def seconds(self, demand: Demand) -> float:
        return self._cells(demand) / 1e6 * demand.seconds

    def group(self, name: str, demand: Demand) -> str | None:
        """On a cluster short jobs share a submission, which holds its widest job's cores."""
        return name if self.seconds(demand) < SHORT_SECONDS and self.threads(demand) == 1 else None

    def _cells(self, demand: Demand) -> float:
        self._refresh()
        return self._rows * (self._columns + sum(min(n, demand.levels) - 1 for n in self._levels))

    def _refresh(self) -> None:
        if self._file.exists() and (written := self._file.stat().st_mtime) != self._read_at:
            shape, self._read_at = json.loads(self._file.read_bytes()), written
            self._rows, self._columns, self._levels = map(shape.get, ("rows", "columns", "levels"))


def _levels(spec: Spec) -> int:
    return int(spec["recipe"]["max_levels"]) if spec["recipe"]["categories"] == "onehot" else 1
