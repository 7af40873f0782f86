"""The files beside config.yaml that make a folder a workflow."""

from pathlib import Path

from housesweep.plan.paths import workflow_folder

SNAKEFILE = Path("Snakefile")
PROFILE, CLUSTER_PROFILE = Path("profiles/default/config.yaml"), Path("envs/slurm/config.yaml")
STUB_SNAKEFILE = """\
# The workflow comes with the installed housesweep. Your settings are in config.yaml.
from housesweep.plan.paths import workflow_folder


include: workflow_folder() / "Snakefile"


# What a plain run makes. Add your own rules below, and their outputs here.
rule default:
    input:
        rules.all.input,
    default_target: True
"""


def packaged(path: Path) -> str:
    return (workflow_folder() / path).read_text(encoding="utf-8")


def scaffold(force: bool) -> dict[Path, str]:
    """The text of each file to write. A cluster's profile has the site's settings, and stays."""
    replaced = [PROFILE] if force else []
    profiles = [
        path for path in (PROFILE, CLUSTER_PROFILE) if path in replaced or not path.exists()
    ]
    return {path: packaged(path) for path in profiles} | {SNAKEFILE: STUB_SNAKEFILE}
