"""The houses are always priced by the model of today's sales, and no more reruns than must."""

import os

import pytest

from housesweep.config.catalogue import MEMBERS
from project import CONFIG, Project, jobs, small_sales

PRICE = ("--until", "price")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    project = Project(folder, validation={"folds": 2}, pricing={"houses": "houses.csv"})
    small_sales(10, seed=2).to_csv(folder / "houses.csv", index=False)
    project.run()
    return project


def content(project, name):
    return (project.results / name).read_bytes()


def test_a_study_or_older_houses_refit_no_member(project):
    project.write_config(studies={"linear": {"models": ["ridge"]}})
    assert not {"member", "save_model", "price"} & set(jobs(project.run("-n")))

    before = content(project, "priced.csv")
    small_sales(10, seed=3).to_csv(project.folder / "houses.csv", index=False)
    os.utime(project.folder / "houses.csv", (1e9, 1e9))
    assert jobs(project.run(*PRICE)) == {"price": 1}
    assert content(project, "priced.csv") != before


def test_new_houses_are_priced_by_the_next_run(project):
    small_sales(7, seed=4).to_csv(project.folder / "houses.csv", index=False)
    assert {"price", "report"} <= set(jobs(project.run("-n")))
    project.write_config(report={"ratios_by": "town"})
    due = set(jobs(project.run("-n")))
    assert {"price", "ratio_study"} <= due
    assert not {"fit", "member"} & due


def test_a_seed_refits_the_members_and_going_back_does_not(project):
    before = content(project, "priced.csv")
    project.write_config(seed=1)
    assert jobs(project.run(*PRICE))["member"] == len(MEMBERS)
    assert content(project, "priced.csv") != before
    project.write_config(seed=0)
    assert "member" not in jobs(project.run(*PRICE))
    assert content(project, "priced.csv") == before


@pytest.mark.parametrize(
    ("module", "members"), [("stats/metrics.py", 0), ("pricing/blend.py", len(MEMBERS))]
)
def test_only_the_blends_own_code_refits_it(project, tmp_path, module, members):
    project.edit_package(module, tmp_path / "checkout")
    planned = jobs(project.run("-n"))
    assert (planned.get("member", 0), planned.get("fit", 0)) == (members, 0)


def test_a_failed_run_keeps_the_last_good_model_and_never_brings_an_old_one_back(project):
    first = content(project, "model.zip")
    project.write_sales(small_sales(seed=1))
    project.run(*PRICE)
    second, prices = content(project, "model.zip"), content(project, "priced.csv")
    assert second != first

    project.write_config(data=CONFIG["data"] | {"target": "prise"})
    assert "that of an earlier run" in project.run(fails=True)
    assert content(project, "model.zip") == second

    (project.results / "model.zip").unlink()
    project.score(fails=True)
    project.write_config(data=CONFIG["data"])
    project.run(*PRICE)
    assert (content(project, "model.zip"), content(project, "priced.csv")) == (second, prices)


def test_a_truncated_model_is_made_again_and_the_users_files_stay(project):
    whole, own = content(project, "model.zip"), project.results / "previous/notes.txt"
    own.parent.mkdir()
    own.write_text("mine")
    (project.results / "model.zip").write_bytes(whole[:1000])
    assert "member" not in jobs(project.run(*PRICE))
    assert content(project, "model.zip") == whole
    assert not jobs(project.run(*PRICE))
    assert own.exists()
