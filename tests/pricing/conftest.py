import pytest
from threadpoolctl import threadpool_limits

from housesweep import Model
from project import Project
from town import ROLES, town_sales


@pytest.fixture(autouse=True)
def one_thread():
    """As in the workflow's jobs: small products are far slower when split over threads."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def priced_project(tmp_path_factory):
    """The real workflow, run once as far as the prices."""
    project = Project(
        tmp_path_factory.mktemp("priced"),
        town_sales(),
        data={"path": "sales.csv", "target": "price", "id": "id", "categorical": ["zip"]} | ROLES,
        validation={"method": "time", "folds": 2},
        pricing={"houses": "houses.csv"},
    )
    town_sales(400, seed=1).drop(columns="price").to_csv(project.folder / "houses.csv", index=False)
    project.run("--until", "price", "leaderboard")
    return project


@pytest.fixture(scope="session")
def model(priced_project):
    return Model.load(priced_project.results / "model.zip")


@pytest.fixture
def houses():
    return town_sales(400, seed=1)
