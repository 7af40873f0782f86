"""Real runs on a small table: only stale artifacts rerun, and all stale artifacts do."""

import os
import shutil

import pytest

from housesweep.plan.paths import PACKAGE
from project import CONFIG, Project, jobs, small_sales

STUDIES = {
    "depth": {"models": ["tree"], "grid": {"max_depth": [2, 4]}},
    "size": {"models": ["xgboost"], "grid": {"n_estimators": [2, 4, 6]}},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"), studies=STUDIES)
    project.run()
    return project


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
    own = project.results / "tables/7129300520.csv"
    own.touch()
    project.housesweep("prune")
    assert own.exists()
    assert len(project.fits()) == 3
    assert "Nothing to be done" in project.run()


def test_one_more_tree_count_is_one_job_and_one_fewer_fits_nothing(project):
    for counts, fits in ([2, 4, 6, 9], 1), ([2, 9], 0), ([4], 0):
        size = STUDIES["size"] | {"grid": {"n_estimators": counts}}
        project.write_config(studies=STUDIES | {"size": size})
        assert jobs(project.score()).get("fit", 0) == fits
        assert len(project.leaderboard()) == 2 + len(counts)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"validation": {"folds": 4}},
        {"recipes": {"onehot": {"missing": "median"}}},
        {"data": CONFIG["data"] | {"ignore": ["area"]}},
    ],
)
def test_a_changed_setting_refits_what_depends_on_it_and_going_back_fits_nothing(project, change):
    before, board, config = project.fits(), project.leaderboard(), project.config.copy()
    project.write_config(**change)
    assert ("read_sales" in jobs(project.score())) == ("data" in change)
    assert new_fits(project, before) == 3
    assert not set(board["fit"]) & set(project.leaderboard()["fit"])

    project.config = config
    project.write_config()
    shutil.rmtree(project.folder / ".snakemake")
    assert "fit" not in jobs(project.score())
    assert project.leaderboard().equals(board)


def test_variants_can_be_deleted_to_free_space(project):
    shutil.rmtree(project.results / "variants")
    assert "Nothing to be done" in project.run()
    project.write_config(studies=STUDIES | {"linear": {"models": ["ridge"]}})
    project.score()
    assert len(project.leaderboard()) == 6


def test_new_sales_refit_although_their_variants_were_made_and_deleted(project):
    project.write_sales(small_sales(seed=1))
    project.run("--until", "prepare")
    shutil.rmtree(project.results / "variants")
    assert jobs(project.run("-n"))["fit"] == 3


def test_a_stale_file_that_is_asked_for_by_name_is_rebuilt(project):
    project.write_config(studies={"depth": STUDIES["depth"]})
    assert jobs(project.run("results/leaderboard.csv")) == {"leaderboard": 1}
    assert set(project.leaderboard()["model"]) == {"tree"}


def test_an_older_file_is_noticed_each_time(project):
    board = project.leaderboard()
    for seed in (1, 0):
        project.write_sales(small_sales(seed=seed))
        os.utime(project.folder / "sales.csv", (1e9, 1e9))
        assert jobs(project.score())["fit"] == 3
        assert project.leaderboard()["mae"].equals(board["mae"]) == (seed == 0)
    assert not jobs(project.score())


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
        ("report/figures/style.py", 0),
        ("stats/bootstrap.py", 0),
        ("learning/learners/xgboost.py", 1),
        ("learning/numbers.py", 3),
        ("tables/values/numbers.py", 3),
        ("files.py", 3),
    ],
)
def test_an_edited_module_rebuilds_what_imports_it(project, tmp_path, module, refits):
    project.edit_package(module, tmp_path / "checkout")
    planned = jobs(project.run("-n"))
    assert (planned.get("fit", 0), planned["report"]) == (refits, 1)


def test_an_upgraded_library_refits_only_its_models(project, tmp_path):
    metadata = tmp_path / "site/xgboost-99.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Name: xgboost\nVersion: 99\n")
    project.environment["PYTHONPATH"] = os.pathsep.join(
        [str(tmp_path / "site"), str(PACKAGE.parent)]
    )
    assert jobs(project.run("-n"))["fit"] == 1


def test_a_failed_cell_is_named_never_ranked_and_fails_again(project):
    before, board = project.fits(), project.leaderboard()
    depth = {"models": ["tree"], "grid": {"max_depth": [-1, 2, 3, 4]}}
    project.write_config(studies=STUDIES | {"depth": depth})
    for _ in range(2):
        ending = project.run(fails=True).rpartition("The run did not finish")[2]
        assert "tree (max_depth=-1) raised InvalidParameterError" in ending
        assert new_fits(project, before) == 1
        log = project.folder / ending.split("Log: ")[1].split()[0]
        assert "Traceback" in log.read_text()
        assert project.leaderboard().equals(board)


def test_a_missing_column_is_named_and_loses_nothing(project):
    before = project.fits()
    project.write_config(data=project.config["data"] | {"target": "prise"})
    assert "no column 'prise'. The nearest is 'price'" in project.run(fails=True)
    project.write_config(data=CONFIG["data"])
    project.score()
    assert new_fits(project, before) == 0
