"""Where the workflow is installed. The rules name the results."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def workflow_folder() -> Path:
    """The folder with the Snakefile: inside the wheel, or the root of a checkout."""
    packaged = PACKAGE / "workflow"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]
