import shutil

import pytest


@pytest.fixture
def project(finished, tmp_path):
    """The module's finished project, moved to another folder and without Snakemake's records."""
    moved = finished.copy(tmp_path / "moved")
    shutil.rmtree(moved.folder / ".snakemake")
    return moved
