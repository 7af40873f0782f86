"""How a rule hands a step its files and params."""

import json
from typing import Any

PYTHON_VARIABLE = "HOUSESWEEP_PYTHON"
# When the run began, by the clock of the file system.
START_VARIABLE = "HOUSESWEEP_START"
# Set where a job may be one of many in a cluster's submission.
SUBMITTED_VARIABLE = "HOUSESWEEP_SUBMITTED"


def handed(**params: Any) -> dict[str, Any]:
    """A rule's params, and as `job` all that its step is told. A param may be a function."""

    def job(wildcards: Any, input: Any, output: Any, threads: int) -> str:
        values = {
            key: value(wildcards) if callable(value) else value for key, value in params.items()
        }
        files = {"input": dict(input.items()), "output": dict(output.items())}
        return json.dumps(files | {"params": values, "threads": threads})

    return params | {"job": job}


def command(step: str) -> str:
    """The interpreter is not spelled out, or moving it would count as a change of code."""
    python = f'"${{{{{PYTHON_VARIABLE}:-python}}}}" -P -m housesweep.plan.launcher'
    return f"{python} housesweep.steps {step} > {{log:q}} 2>&1 <<< {{params.job:q}}"
