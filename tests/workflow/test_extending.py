"""A user's own rules beside ours. The examples are those of docs/extending.md."""

import re
import shutil
import zipfile

import pandas as pd
import pytest

from housesweep.cli.scaffold import scaffold
from housesweep.plan.paths import workflow_folder
from project import Project, jobs, small_sales

MANUAL = (workflow_folder() / "docs/extending.md").read_text()
UPSTREAM, DOWNSTREAM, HOOK, CITIES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
FRAGILE = """
rule fragile:
    output: "half.txt"
    shell: "echo half > {output}; test ! -e break; echo whole > {output}"
"""


def with_rules(folder, monkeypatch, rules, **sections):
    project = Project(folder, **sections)
    monkeypatch.chdir(folder)
    for path, text in scaffold(force=False).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + rules * (path.name == "Snakefile"))
    return project


def test_one_run_builds_the_sales_refits_and_reports(tmp_path, monkeypatch):
    project = with_rules(tmp_path, monkeypatch, UPSTREAM + HOOK)
    (tmp_path / "sales.csv").rename("raw.csv")
    project.run()
    assert (tmp_path / "finished.txt").exists()
    assert "Nothing to be done" in project.run()

    before, page = project.leaderboard(), (project.results / "report.html").read_bytes()
    small_sales(seed=1).to_csv("raw.csv", index=False)
    assert jobs(project.run("--no-hooks"))["fit"] == 2
    assert not set(before["mae"]) & set(project.leaderboard()["mae"])
    assert (project.results / "report.html").read_bytes() != page
    assert "Nothing to be done" in project.run()


def test_rules_downstream_follow_results_figures_and_custom_settings(tmp_path, monkeypatch):
    project = with_rules(tmp_path, monkeypatch, DOWNSTREAM + FRAGILE, custom={"top": 1})
    targets = "paper/shortlist.csv", "paper/depth.png"
    project.run(*targets)
    figure = (tmp_path / "paper/depth.png").read_bytes()
    assert len(pd.read_csv("paper/shortlist.csv")) == 1

    project.write_config(custom={"top": 3})
    assert jobs(project.run(*targets)) == {"shortlist": 1}
    project.write_config(studies={"depth": {"models": ["tree"], "grid": {"max_depth": [2, 4, 6]}}})
    project.run(*targets)
    assert len(pd.read_csv("paper/shortlist.csv")) == 3
    assert (tmp_path / "paper/depth.png").read_bytes() != figure

    (tmp_path / "break").touch()
    assert "fragile failed" in project.run("half.txt", fails=True)
    (tmp_path / "break").unlink()
    project.run("half.txt")
    assert (tmp_path / "half.txt").read_text() == "whole\n"


def test_two_cities_run_in_one_graph(tmp_path):
    north = Project(tmp_path / "north")
    south = Project(tmp_path / "south", small_sales(90, seed=1), seed=5)
    top = Project(tmp_path)
    for own in ("config.yaml", "sales.csv"):
        (tmp_path / own).unlink()
    shutil.copytree(workflow_folder() / "profiles", tmp_path / "profiles")
    (tmp_path / "Snakefile").write_text(CITIES)
    top.run()
    sales = [len(pd.read_parquet(city.results / "sales.parquet")) for city in (north, south)]
    assert sales == [120, 90]
    assert (south.results / "report.html").exists() and not top.results.exists()
    assert "Nothing to be done" in top.run()

    south.write_config(seed=6)
    planned = jobs(top.run("-n"))
    assert planned["south_fit"] == 2
    assert not [rule for rule in planned if rule.startswith("north")]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


def test_forcing_one_fit_or_a_rule_makes_it_again(project):
    before = project.fits()
    name = min(before)
    assert jobs(project.run("-f", f"results/fits/{name}")) == {"fit": 1}
    assert [key for key, fit in project.fits().items() if fit != before[key]] == [name]
    assert "leaderboard" in jobs(project.run("-n"))
    assert jobs(project.run("-n", "-R", "prepare"))["fit"] == 2


def test_touch_declares_the_results_current(project):
    before = project.fits(), project.leaderboard()
    project.write_sales(small_sales(seed=1))
    project.run("--touch")
    assert "Nothing to be done" in project.run()
    assert project.fits() == before[0] and project.leaderboard().equals(before[1])


def test_a_dry_run_says_why_and_the_graphs_name_real_files(project):
    project.write_sales(small_sales(seed=1))
    assert re.search(r"reason: Updated input files: .*sales\.csv", project.run("-n"))
    files = project.run("--filegraph")
    assert all(name in files for name in ("sales.csv", "results/leaderboard.csv", "study-depth"))
    assert re.search(
        r"leaderboard\.csv\t.*\tleaderboard\t.*update pending", project.run("--summary")
    )


def test_snakemakes_report_holds_the_tables_and_figures(project):
    project.run("--report", "bundle.zip")
    with zipfile.ZipFile(project.folder / "bundle.zip") as bundle:
        names = {name.rpartition("/")[2] for name in bundle.namelist()}
    assert {"leaderboard.csv", "ratio_study.csv", "study-depth.png"} <= names


def test_each_job_has_a_log_and_a_benchmark_and_one_line_of_progress(project):
    for folder in ("logs", "benchmarks"):
        shutil.rmtree(project.results / folder)
    output = project.run("--forceall")
    total = sum(jobs(output).values())
    assert len(re.findall(rf"^\[\d+/{total}\] ", output, re.MULTILINE)) == total
    assert "jobid" not in output
    for folder, suffix in (("logs", "log"), ("benchmarks", "tsv")):
        assert len(list((project.results / folder).rglob(f"*.{suffix}"))) == total - 1


def test_many_cores_and_few_jobs_still_have_a_memory_ceiling(project):
    assert "Provided resources: mem_mb" in project.run("-c", "64", "-j", "4", "-R", "split")


def test_sales_may_have_braces_in_their_name_or_live_among_the_results(tmp_path):
    project = Project(tmp_path)
    project.results.mkdir()
    kept = (tmp_path / "sales.csv").rename(project.results / "sales {2024}.csv")
    project.write_config(data=project.config["data"] | {"path": "results/sales {2024}.csv"})
    project.score()
    project.housesweep("prune")
    assert kept.exists() and len(project.leaderboard()) == 2

    own = (project.results / "sales.parquet").read_bytes()
    project.write_config(
        data=project.config["data"] | {"path": str(project.results / "sales.parquet")}
    )
    assert "write over its input" in project.run(fails=True)
    assert (project.results / "sales.parquet").read_bytes() == own
