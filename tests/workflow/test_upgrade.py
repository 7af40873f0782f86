"""released/ is a folder as `init` of 0.1.0 made it, and must never be made again."""

import shutil
from pathlib import Path

from project import Project, jobs, small_sales


def test_a_folder_of_the_first_release_stops_until_upgraded_and_then_runs(tmp_path):
    project = Project(tmp_path, small_sales(200, located=True))
    shutil.copytree(Path(__file__).with_name("released"), tmp_path, dirs_exist_ok=True)
    cluster = tmp_path / "envs/slurm/config.yaml"
    cluster.write_text(cluster.read_text() + "default-resources: {slurm_account: ours}\n")
    project.results.mkdir()
    (project.results / "sales.parquet").write_text("from an earlier run")
    stored = {name: (tmp_path / name).read_bytes() for name in ("Snakefile", "config.yaml")}

    assert "CHANGELOG.md" in project.run(fails=True)
    project.housesweep("upgrade")
    assert "ours" in cluster.read_text() and "squeue" not in cluster.read_text()
    assert "keep-incomplete" in (tmp_path / "profiles/default/config.yaml.0.1.0").read_text()
    assert stored == {name: (tmp_path / name).read_bytes() for name in stored}
    assert "up to date" in project.housesweep("upgrade")

    assert {"fit", "model", "report", "default"} <= set(jobs(project.run("-n")))
    project.run("results/sales.parquet")
    assert (project.results / "sales.parquet").read_bytes().startswith(b"PAR1")
