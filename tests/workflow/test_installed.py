"""The package works outside the checkout, installed from a wheel or from a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from housesweep.plan.paths import workflow_folder
from project import small_sales

SHIPPED = ("scripts", "rules", "profiles", "envs", "Snakefile", "pyproject.toml", "README.md")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def call(*command, folder):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def source(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for name in SHIPPED:
        original = workflow_folder() / name
        (shutil.copytree if original.is_dir() else shutil.copy)(original, source / name)
    return source


def wheel(source):
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", folder=source)
    return str(next(source.glob("dist/*.whl")))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message", "Add all"]):
        call("git", *command, folder=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_init_and_run_in_a_folder_with_spaces_and_accents(package, source, tmp_path):
    home = tmp_path / "Mes données d'été"
    folder, programs = home / "ventes 2024", home / "an env" / "bin"
    folder.mkdir(parents=True)
    call(sys.executable, "-m", "venv", "--without-pip", programs.parent, folder=home)
    # The libraries come from this environment, so nothing is downloaded.
    packages = next(programs.parent.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(programs / "python", "-m", "pip", "install", *options, package(source), folder=home)
    shutil.rmtree(source)
    where = "import housesweep; print(housesweep.__file__)"
    assert str(packages) in call(programs / "python", "-c", where, folder=folder)

    sales = small_sales(60).rename(columns={"price": "Sale Price"})
    sales.to_excel(folder / "mes ventes.xlsx", index=False)
    call(
        programs / "housesweep", "init", "mes ventes.xlsx", "--target", "sale price", folder=folder
    )
    snakemake = [programs / "python", "-m", "snakemake"]
    assert "digraph" in call(*snakemake, "--dag", folder=folder)
    run = [programs / "housesweep", "run"]
    commands = [[*snakemake, "-j8"], run]
    first, second = commands if package is wheel else reversed(commands)
    assert "report.html" in call(*first, folder=folder)
    assert "Nothing to be done" in call(*second, folder=folder)
    page = (folder / "results/report.html").read_text(encoding="utf-8")
    assert [word for word in ("Fang", "Kolla", "Ames") if word in page.split()] == []
    assert not (folder / "results/claims.csv").exists()
