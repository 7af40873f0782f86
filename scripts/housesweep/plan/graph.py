"""The graph of tasks, and the rule that a task's digest covers all it depends on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from housesweep.config.names import digest
from housesweep.errors import UserError, nearest_choice
from housesweep.plan.digests import code_versions, file_digest
from housesweep.plan.tasks import Task, stamp_file, stamped_files


class Graph:
    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}

    def add(
        self,
        rule: str,
        spec: dict[str, Any],
        after: Sequence[Task],
        outputs: Sequence[Path],
        *,
        sources: Sequence[Path] = (),
        demand: dict[str, float] | None = None,
    ) -> Task:
        """Add a rule's only job, whose outputs have fixed names."""
        task = _task(rule, spec, after, sources, demand)
        stamp = stamp_file(rule, task.digest)
        task.stamp = str(stamp)
        task.outputs = list(dict.fromkeys([*map(str, outputs), *stamped_files(stamp)]))
        return self.tasks.setdefault(task.key, task)

    def add_named(
        self,
        rule: str,
        spec: dict[str, Any],
        after: Sequence[Task],
        naming: Callable[[str], tuple[str, Sequence[Path]]],
        *,
        demand: dict[str, float] | None = None,
    ) -> Task:
        """Add one of a rule's jobs. `naming` turns its digest into its name and its outputs."""
        task = _task(rule, spec, after, (), demand)
        task.name, outputs = naming(task.digest)
        task.outputs = list(map(str, outputs))
        return self.tasks.setdefault(task.key, task)


def _task(
    rule: str,
    spec: dict[str, Any],
    after: Sequence[Task],
    sources: Sequence[Path],
    demand: dict[str, float] | None,
) -> Task:
    upstream = {task.key: task for task in after}.values()
    spec = spec | {
        "versions": code_versions(f"housesweep.steps.{rule}"),
        "upstream": digest(sorted(task.digest for task in upstream)),
    }
    if sources:
        spec["sha256"] = [file_digest(existing_file(source)) for source in sources]
    return Task(
        rule,
        name="",
        spec=spec,
        digest=digest(spec),
        inputs=[product for task in upstream for product in task.products],
        outputs=[],
        sources=list(map(str, sources)),
        demand=demand or {},
    )


def existing_file(path: Path) -> Path:
    if path.is_file():
        return path
    folder = path.parent
    siblings = [str(p) for p in folder.iterdir() if p.is_file()] if folder.is_dir() else []
    hint = nearest_choice(str(path), siblings) if siblings else "Check the path in config.yaml."
    raise UserError(f"there is no file '{path}'. {hint}")
