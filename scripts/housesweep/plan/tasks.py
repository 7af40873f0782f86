"""A task is one job as plain data: what a step is told, reads and writes."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from housesweep.files import write_text
from housesweep.plan import paths


@dataclass
class Task:
    rule: str
    # The value of the rule's wildcard; empty for a rule with one job.
    name: str
    spec: dict[str, Any]
    # Covers the specification, the step's code and libraries, and every task upstream.
    digest: str
    inputs: list[str]
    outputs: list[str]
    # The user's own files, whose content is in the digest and whose dates mean nothing.
    sources: list[str] = field(default_factory=list)
    # Outputs with fixed names are current only while this file, named by the digest, exists.
    stamp: str | None = None
    # What the task asks of the machine: see resources.py.
    demand: dict[str, float] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return task_key(self.rule, self.name)

    @property
    def products(self) -> list[str]:
        return [*self.outputs, self.stamp] if self.stamp else self.outputs

    @property
    def is_done(self) -> bool:
        return all(Path(product).exists() for product in self.products)


def task_key(rule: str, name: str) -> str:
    return f"{rule}.{name}" if name else rule


def stamp_file(rule: str, digest: str) -> Path:
    return paths.STAMPS / f"{rule}.{digest}"


def stamped_files(stamp: Path) -> list[str]:
    """Every file that the stamp's job wrote, including those that only the job could name."""
    return stamp.read_text("utf-8").splitlines() if stamp.exists() else []


def write_stamp(stamp: Path, files: Sequence[str]) -> None:
    write_text("".join(f"{file}\n" for file in dict.fromkeys(files)), stamp)


def save_tasks(tasks: Iterable[Task]) -> None:
    write_text(json.dumps([vars(task) for task in tasks]), paths.TASKS)


def load_tasks() -> dict[str, Task]:
    """The tasks as they were when the run began, whatever has been edited since."""
    tasks = (Task(**fields) for fields in json.loads(paths.TASKS.read_bytes()))
    return {task.key: task for task in tasks}
