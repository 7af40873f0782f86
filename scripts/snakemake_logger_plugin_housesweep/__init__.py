"""`snakemake --logger housesweep`: a line for each finished job, and a summary at the end."""

import contextlib
import re
import shutil
import sys
from dataclasses import dataclass
from logging import LogRecord
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from housesweep.errors import nearest_choice

FAILURE, NOTE = "housesweep: ", "Note: "
# Snakemake's log file, under .snakemake/log/, still has these.
UNSAID = (
    LogEvent.JOB_STARTED,
    LogEvent.WORKFLOW_STARTED,
)
CHATTER = re.compile(
    "Select jobs to|Removing output files of failed job|Cannot restore|Restored previous"
    r"|RuleException:\s+CalledProcessError.*housesweep\.plan\.launcher",
    re.DOTALL,
)
LONGEST_LINE = 400
LOG_TAIL_BYTES = 100_000
FULL_DISK_BYTES = 1_000_000


@dataclass(frozen=True)
class Job:
    name: str
    logs: list[Path]
    outputs: list[Path]


class LogHandler(LogHandlerBase):  # type: ignore[misc]
    writes_to_stream, writes_to_file = True, False
    # Snakemake lends its own, so --quiet and whatever is not shortened here work as usual.
    has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._jobs: dict[int, Job] = {}
        self._finished: list[Job] = []
        self._failures: dict[str, str] = {}
        self._written: list[Path] = []

    def emit(self, record: LogRecord) -> None:
        event, fields = getattr(record, "event", None), vars(record)
        if self.common_settings.verbose:
            self._say(self.format(record))
        elif event in UNSAID:
            return
        elif self.common_settings.dryrun or event is None or event == LogEvent.ERROR:
            if not CHATTER.match(record.getMessage()):
                self._say(_abridged(self.format(record)))
        elif event == LogEvent.GROUP_INFO:
            self._say(f"Submitting {len(fields['jobs'])} short jobs together")
        elif event == LogEvent.JOB_INFO:
            self._jobs[fields["jobid"]] = _job(fields)
        elif event == LogEvent.JOB_FINISHED:
            self._finished += filter(None, [self._jobs.get(fields["job_id"])])
        elif event == LogEvent.PROGRESS:
            self._progress(fields["done"], fields["total"])
        elif event == LogEvent.JOB_ERROR:
            self._fail(self._jobs.get(fields["jobid"]) or _job(fields))
        elif event == LogEvent.GROUP_ERROR:
            self._fail(Job(f"A submission of {len(fields['job_error_info'])} jobs", [], []), fields)
        else:
            self._say(self.format(record))

    def close(self) -> None:
        if self._failures or self._written:
            from housesweep.plan.summary import failure_summary, success_summary

            failures = list(self._failures.values())
            self._say(failure_summary(failures) if failures else success_summary(self._written))
        self._failures, self._written = {}, []
        super().close()

    def _progress(self, done: int, total: int) -> None:
        for number, job in enumerate(self._finished, done - len(self._finished) + 1):
            said = _tail(job.logs)
            self._failures.pop(job.name, None)
            if any(line.startswith(FAILURE) for line in said):
                self._fail(job)
                continue
            notes = dict.fromkeys(line for line in said if line.startswith(NOTE))
            self._say("\n".join([f"[{number}/{total}] {job.name}", *notes]))
            self._written += job.outputs
        self._finished.clear()
        if done == total:  # A submission that failed has since been retried.
            self._failures = {k: v for k, v in self._failures.items() if "submission" not in k}

    def _fail(self, job: Job, group: dict[str, Any] | None = None) -> None:
        logs = list(map(Path, group["aux_logs"])) if group else job.logs
        said = _tail(logs)
        start = next((at for at, line in enumerate(said) if line.startswith(FAILURE)), -1)
        cause = " ".join(said[start:]).removeprefix(FAILURE)
        if shutil.disk_usage(".").free < FULL_DISK_BYTES:
            cause = "the disk is full. Free some space."
        where = f" Log: {', '.join(map(str, logs))}" if logs else ""
        message = f"{job.name} failed{': ' if cause else '.'}{cause}{where}"
        # Snakemake repeats each error at the end.
        if self._failures.get(job.name) != message:
            self._say(message)
        self._failures[job.name] = message

    def _say(self, text: str) -> None:
        with contextlib.suppress(OSError):
            print(text, file=sys.stdout if self.common_settings.stdout else sys.stderr, flush=True)


def _job(fields: dict[str, Any]) -> Job:
    def paths(key: str) -> list[Path]:
        return [Path(re.sub(r" \([a-z ]+\)$", "", name)) for name in fields[key]]

    name = " ".join([fields["rule_name"], *map(str, fields.get("wildcards", {}).values())])
    return Job(fields.get("rule_msg") or name, paths("log"), paths("output"))


def _tail(logs: list[Path]) -> list[str]:
    lines: list[str] = []
    for log in filter(Path.is_file, logs):
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - LOG_TAIL_BYTES, 0))
            lines += file.read().decode(errors="replace").strip().splitlines()
    return lines


def _abridged(text: str) -> str:
    """A job that reads a whole grid lists thousands of files, and a missing one gets a hint."""
    lines = [
        "; ".join(_shortened(part) for part in line.split("; "))
        if line.startswith("    ")
        else line
        for line in text.split("\n")
    ]
    if missing := re.search(r"Missing input files.*affected files:\s+([^\n]+)", text, re.DOTALL):
        beside = [str(file) for file in Path(missing[1]).parent.glob("*.*")]
        hint = nearest_choice(missing[1], beside) if beside else "Check the path in config.yaml."
        lines.append(f"There is no file '{missing[1]}', and no rule makes it. {hint}")
    return "\n".join(lines)


def _shortened(listing: str) -> str:
    rest = listing[LONGEST_LINE:].count(", ")
    return f"{listing.rsplit(', ', rest)[0]} and {rest:,} more" if rest > 1 else listing
