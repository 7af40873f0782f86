"""Threads, memory and run time for each task, scaled to the table.

A task's `demand` holds rates per cell of the table, measured with `benchmarks/scale.py`:

- `bytes` and `seconds`: peak memory for each cell, and CPU time for a million cells;
- `row_bytes`: further memory for each row, whatever the table's width;
- `levels`: the cap on one-hot levels, where the task works on the widened table;
- `threads`: the most that it can use on a small table, and `big_threads` on a big one;
- `mb`: further memory, whatever the table.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from housesweep.config.catalogue import ModelEntry
from housesweep.config.schema import Recipe
from housesweep.plan import paths
from housesweep.plan.tasks import Task

BASE_MB = 500
BASE_MINUTES = 2
# Cluster nodes can be several times slower than the machine that the rates come from.
TIME_MARGIN = 4
SHORT_SECONDS = 300
BIG_TABLE_ROWS = 100_000
DEFAULT_DEMAND = {"bytes": 100.0, "seconds": 2.0}
# Before ingest has run, only the file's size is known.
CELLS_PER_BYTE = {".parquet": 1.5, ".gz": 1.0}
GUESSED_COLUMNS = 30
FOREST_BYTES_PER_ROW_AND_TREE = 100


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    # The number of levels in each categorical column.
    levels: list[int]
    is_guess: bool = False

    def cells(self, demand: dict[str, float]) -> float:
        cap = demand.get("levels", 1)
        return self.rows * (self.columns + sum(min(n, cap) - 1 for n in self.levels))


def guessed_cells(source: Path) -> float:
    return source.stat().st_size * CELLS_PER_BYTE.get(source.suffix.lower(), 0.3)


def table_shape(ingest: Task) -> Shape:
    if ingest.is_done:
        return Shape(**json.loads(paths.SHAPE.read_bytes()))
    cells = guessed_cells(Path(ingest.sources[0]))
    return Shape(math.ceil(cells / GUESSED_COLUMNS), GUESSED_COLUMNS, [], is_guess=True)


def prepare_demand(recipe: Recipe, splits: int) -> dict[str, float]:
    return {"bytes": 40, "seconds": 0.5 * splits, "levels": _levels(recipe)}


def fit_demand(
    entry: ModelEntry, recipe: Recipe, params: dict[str, Any], trees: list[int], splits: int
) -> dict[str, float]:
    count = trees[-1] if trees else params.get("n_estimators")
    size = count if isinstance(count, int) and count > 0 else 100
    demand = {"bytes": 30, "seconds": entry.cost * splits * size / 100, "levels": _levels(recipe)}
    if entry.learner == "forest":
        return demand | {
            "row_bytes": FOREST_BYTES_PER_ROW_AND_TREE * size,
            "threads": min(math.ceil(size / 125), 8),
            "big_threads": 8,
        }
    return demand


def thread_count(task: Task, shape: Shape) -> int:
    small = task.demand.get("threads", 1)
    return int(task.demand.get("big_threads", small) if shape.rows > BIG_TABLE_ROWS else small)


def memory_mb(task: Task, shape: Shape, attempt: int) -> int:
    demand = DEFAULT_DEMAND | task.demand
    size = shape.cells(demand) * demand["bytes"] + shape.rows * demand.get("row_bytes", 0)
    return math.ceil((BASE_MB + demand.get("mb", 0) + size / 1e6) * 2.0 ** (attempt - 1))


def runtime_minutes(task: Task, shape: Shape, attempt: int) -> int:
    minutes = BASE_MINUTES + TIME_MARGIN * _seconds(task, shape) / 60
    return math.ceil(minutes * 2.0 ** (attempt - 1))


def is_short(task: Task, shape: Shape) -> bool:
    """A group holds as many cores as its widest job, so it takes only single-threaded ones."""
    return _seconds(task, shape) < SHORT_SECONDS and thread_count(task, shape) == 1


def priority(task: Task) -> float:
    """Between 0 and 1, so that a rule with a whole-number priority still goes first."""
    seconds = (DEFAULT_DEMAND | task.demand)["seconds"]
    return seconds / (seconds + SHORT_SECONDS)


def _seconds(task: Task, shape: Shape) -> float:
    demand = DEFAULT_DEMAND | task.demand
    return shape.cells(demand) / 1e6 * demand["seconds"]


def _levels(recipe: Recipe) -> int:
    return recipe.max_levels if recipe.categories == "onehot" else 1
