"""What the Snakefile sees: each rule's files and resources, and the hooks around a run."""

import gc
import inspect
import logging
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from housesweep.config.load import load_config
from housesweep.errors import reported
from housesweep.plan import paths, upkeep, warm
from housesweep.plan.build import build
from housesweep.plan.machine import usable_cores, usable_memory_mb
from housesweep.plan.parameters import check_parameters
from housesweep.plan.resources import (
    Shape,
    is_short,
    memory_mb,
    priority,
    runtime_minutes,
    table_shape,
    thread_count,
)
from housesweep.plan.summary import failure_summary, success_summary
from housesweep.plan.tasks import Task, load_tasks, save_tasks, task_key

# Snakemake's objects; the package does not import it.
Workflow = Any
Wildcards = Any
Answer = TypeVar("Answer")


def _signed(function: Callable[..., Answer]) -> Callable[..., Answer]:
    """Snakemake inspects a function twice for each job, which tells on a big grid."""
    function.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return function


@cache
def _standing_for(folds: tuple[str, ...]) -> list[str]:
    """A variant's last fold is written last, so on a big grid it spares tracking the others."""
    has_gap = Path(folds[-1]).exists() and not all(Path(fold).exists() for fold in folds)
    return list(folds if has_gap else folds[-1:])


class Run:
    def __init__(self, workflow: Workflow) -> None:
        # The graph of a big grid is millions of lasting objects, which need no frequent scans.
        gc.set_threshold(100_000)
        # On a full disk, each line that Snakemake could not log would print a traceback.
        logging.raiseExceptions = False
        self._workflow = workflow
        self._warm_server: subprocess.Popen[bytes] | None = None
        self._shape: Shape | None = None
        self._is_running = False
        with reported():
            self.tasks = self._plan() if workflow.is_main_process else load_tasks()
        if workflow.is_main_process and workflow.nodes is None:
            self._keep_within_this_machine()

    def _keep_within_this_machine(self) -> None:
        """More jobs than cores gain nothing, and more memory than there is ends them."""
        settings = self._workflow.resource_settings
        if settings.cores and settings.cores > usable_cores():
            self._workflow.register_resource("_cores", usable_cores())
        if "mem_mb" not in settings.resources:
            self._workflow.register_resource("mem_mb", usable_memory_mb())

    def _plan(self) -> dict[str, Task]:
        # Snakemake would merge a --configfile into config.yaml; it must replace it instead.
        files = self._workflow.overwrite_configfiles or ["config.yaml"]
        overrides = self._workflow.config_settings.config
        tasks = build(load_config(*map(Path, files), overrides=overrides))
        check_parameters(task for task in tasks.values() if task.rule == "fit")
        return tasks

    def has(self, rule: str) -> bool:
        return any(task.rule == rule for task in self.tasks.values())

    def targets(self) -> list[str]:
        """Variants are left out: once their fits exist, they may be deleted to free space."""
        kept = (task for task in self.tasks.values() if not task.rule.startswith("prepare"))
        return [product for task in kept for product in task.products]

    def sources(self, rule: str) -> list[str]:
        return self.tasks[rule].sources

    def inputs(self, rule: str) -> Callable[[Wildcards], list[str]]:
        def files(wildcards: Wildcards) -> list[str]:
            task = self._task(rule, wildcards)
            self._steer_snakemake(task)
            return _standing_for(tuple(task.inputs)) if rule == "fit" else task.inputs

        return _signed(files)

    def _steer_snakemake(self, task: Task) -> None:
        """Its graph and settings do not exist until it asks for a job's inputs."""
        if not self._workflow.is_main_process:
            # It does not pass this on to a cluster's group, where one failure would stop the rest.
            self._workflow.execution_settings.keep_going = True
        elif task.stamp and not Path(task.stamp).exists():
            # Asked for one file by name, it would not notice that the file's stamp is missing.
            self._workflow.dag.forcefiles.add(task.stamp)

    def outputs(self, rule: str) -> list[str]:
        return self.tasks[rule].products

    def variant_pattern(self) -> list[str]:
        splits = next(len(task.outputs) for task in self.tasks.values() if task.rule == "prepare")
        return list(map(str, paths.variant_files("{recipe}", "{version}", splits)))

    def threads(self, rule: str) -> Callable[..., int]:
        return _signed(lambda wildcards: thread_count(self._task(rule, wildcards), self._table()))

    def resources(self, rule: str) -> dict[str, object]:
        def memory(wildcards: Wildcards, attempt: int) -> int:
            return memory_mb(self._task(rule, wildcards), self._table(), attempt)

        def minutes(wildcards: Wildcards, attempt: int) -> int:
            return runtime_minutes(self._task(rule, wildcards), self._table(), attempt)

        # The Slurm profile allows one turn at a time, as the plugin runs a group's jobs.
        return {"mem_mb": _signed(memory), "runtime": _signed(minutes), "turn": 1}

    def priority(self, rule: str) -> Callable[..., float]:
        """Long jobs first, so that no core waits for one at the end."""
        return _signed(lambda wildcards: priority(self._task(rule, wildcards)))

    def group(self, rule: str) -> Callable[..., str | None]:
        """On a cluster, short jobs share a submission."""

        def name(wildcards: Wildcards) -> str | None:
            shares = self._workflow.nodes and is_short(self._task(rule, wildcards), self._table())
            return f"short_{rule}" if shares else None

        return _signed(name)

    def command(self, rule: str, wildcard: str | None = None) -> str:
        # The name `python` would mean another interpreter unless the environment is active.
        python = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
        name = f" {{wildcards.{wildcard}:q}}" if wildcard else ""
        return f"{python} -P -m housesweep.steps {{threads}} {rule}{name}"

    def _task(self, rule: str, wildcards: Wildcards) -> Task:
        return self.tasks[task_key(rule, wildcards[0] if wildcards else "")]

    def _table(self) -> Shape:
        """Snakemake asks again just before each job, by when the true shape is known."""
        if self._shape is None or (self._is_running and self._shape.is_guess):
            self._shape = table_shape(self.tasks["ingest"])
        return self._shape

    def on_start(self) -> None:
        dag = self._workflow.dag_settings
        with reported():
            self._lock = upkeep.lock_results()
            upkeep.begin_run(self.tasks.values(), forced=bool(dag.forceall or dag.forcerun))
            save_tasks(self.tasks.values())
        self._is_running = True
        if self._workflow.local_exec:
            self._warm_server = warm.start_server()

    def on_success(self) -> None:
        warm.stop_server(self._warm_server)
        with reported():
            upkeep.finish_run(self.tasks.values())
            print(success_summary(self.tasks.values()))

    def on_error(self) -> None:
        warm.stop_server(self._warm_server)
        with reported():
            upkeep.restore_model(self.tasks.values())
            print(failure_summary(), file=sys.stderr)
