"""Real runs on a small table: only stale artifacts rerun, and all stale artifacts do."""

import os
import shutil

import pytest

from housesweep.plan.paths import PACKAGE, workflow_folder
from project import Project, jobs, small_sales

STUDIES = {
    "depth": {"models": ["tree"], "grid": {"max_depth": [2, 4]}},
    "size": {"models": ["xgboost"], "grid": {"n_estimators": [2, 4, 6]}},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"), studies=STUDIES)
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A finished project, moved to another folder and without Snakemake's records."""
    moved = Project(tmp_path / "moved", studies=STUDIES)
    shutil.copytree(finished.results, moved.results)
    return moved


def new_fits(project, before):
    after = project.fits()
    assert {name: after[name] for name in before} == before
    return len(after) - len(before)


def test_an_unchanged_rerun_does_nothing(finished, project):
    assert "Nothing to be done" in finished.run()
    config = project.folder / "config.yaml"
    project.config = dict(reversed(project.config.items()))
    project.write_config()
    config.write_text("# A comment.\n" + config.read_text())
    assert "Nothing to be done" in project.run()


def test_only_new_cells_are_fitted_and_removed_ones_leave(project):
    before = project.fits()
    depth = {"models": ["tree"], "grid": {"max_depth": [4, 5]}}
    project.write_config(studies={"depth": depth, "linear": {"models": ["ridge"]}})
    assert jobs(project.run())["fit"] == new_fits(project, before) == 2
    assert sorted(project.leaderboard()["params"]) == ['{"max_depth": 4}', '{"max_depth": 5}', "{}"]
    assert not list(project.results.glob("figures/study-size*"))

    assert "Would delete 2 files" in project.housesweep("prune", "--dry-run")
    assert len(project.fits()) == 5
    project.housesweep("prune")
    assert len(project.fits()) == 3
    assert "Nothing to be done" in project.run()


def test_one_more_tree_count_is_one_job_and_one_fewer_fits_nothing(project):
    def seconds(counts):
        size = STUDIES["size"] | {"grid": {"n_estimators": counts}}
        project.write_config(studies=STUDIES | {"size": size})
        assert jobs(project.score())["fit"] == 1
        return project.leaderboard().set_index("params")["fit_seconds"]['{"n_estimators": 9}']

    assert seconds([2, 4, 6, 9]) == seconds([2, 9])


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"validation": {"folds": 4}}, {"recipes": {"onehot": {"missing": "median"}}}],
)
def test_a_changed_setting_refits_what_depends_on_it(project, change):
    before, board = project.fits(), project.leaderboard()
    project.write_config(**change)
    assert "ingest" not in jobs(project.score())
    assert new_fits(project, before) == 3
    assert not set(board["fit"]) & set(project.leaderboard()["fit"])


def test_a_deleted_variant_is_made_again_for_a_new_fit_alone(project):
    before = project.fits()
    next(project.results.glob("variants/onehot/fold-1.*")).unlink()
    project.write_config(studies=STUDIES | {"linear": {"models": ["ridge"]}})
    project.score()
    assert new_fits(project, before) == 1


def test_a_stale_file_that_is_asked_for_by_name_is_rebuilt(project):
    project.write_config(studies={"depth": STUDIES["depth"]})
    assert jobs(project.run("results/leaderboard.csv")) == {"leaderboard": 1}
    assert set(project.leaderboard()["model"]) == {"tree"}


def test_an_older_file_is_noticed_and_going_back_fits_nothing(project):
    before, board = project.fits(), project.leaderboard()
    project.write_sales(small_sales(seed=1))
    os.utime(project.folder / "sales.csv", (1e9, 1e9))
    project.score()
    assert new_fits(project, before) == 3
    assert project.leaderboard()["mae"][0] != board["mae"][0]

    project.write_sales(small_sales())
    project.score()
    assert new_fits(project, before) == 3
    assert project.leaderboard().equals(board)


def test_a_deleted_result_comes_back_and_forcing_fits_again(project):
    before = project.fits()
    figure = next(project.results.glob("figures/study-depth*"))
    figure.unlink()
    (project.results / "columns.csv").unlink()
    project.run()
    assert figure.exists()
    assert (project.results / "columns.csv").exists()
    assert new_fits(project, before) == 0
    project.score("--forcerun", "fit")
    assert not set(project.fits().values()) & set(before.values())


@pytest.mark.parametrize(
    ("module", "refits"),
    [
        ("report/style.py", 0),
        ("stats/bootstrap.py", 0),
        ("learning/learners/xgboost.py", 1),
        ("learning/numbers.py", 3),
        ("tables/numbers.py", 3),
    ],
)
def test_an_edited_module_rebuilds_what_imports_it(project, tmp_path, module, refits):
    checkout = tmp_path / "checkout"
    shutil.copytree(PACKAGE, checkout / "scripts/housesweep")
    for name in ("Snakefile", "rules", "profiles"):
        (checkout / name).symlink_to(workflow_folder() / name)
    project.environment["PYTHONPATH"] = str(checkout / "scripts")
    with (checkout / "scripts/housesweep" / module).open("a") as source:
        source.write("EDITED = True\n")
    planned = jobs(project.run("-n"))
    assert (planned.get("fit", 0), planned["report"]) == (refits, 1)


def test_an_upgraded_library_refits_only_its_models(project, tmp_path):
    metadata = tmp_path / "site/xgboost-99.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Name: xgboost\nVersion: 99\n")
    project.environment["PYTHONPATH"] = str(tmp_path / "site")
    assert jobs(project.run("-n"))["fit"] == 1


def test_a_failed_cell_is_named_never_ranked_and_fails_again(project):
    before = project.fits()
    depth = {"models": ["tree"], "grid": {"max_depth": [-1, 2, 3, 4]}}
    project.write_config(studies=STUDIES | {"depth": depth})
    for _ in range(2):
        ending = project.run(fails=True).rpartition("The run did not finish")[2]
        assert "tree (max_depth=-1) raised InvalidParameterError" in ending
        assert new_fits(project, before) == 1
        assert not (project.results / "leaderboard.csv").exists()
        assert not (project.results / "report.html").exists()
        assert (project.results / "previous/report.html").exists()


def test_a_missing_column_is_named_and_loses_nothing(project):
    before = project.fits()
    project.write_config(data=project.config["data"] | {"target": "prise"})
    assert "no column 'prise'. The nearest is 'price'" in project.run(fails=True)
    assert new_fits(project, before) == 0
    assert (project.results / "previous/leaderboard.csv").exists()
