import pytest

from housesweep.plan import digests


@pytest.mark.parametrize("layout", ["a folder that another shadows", "on the path", "a link"])
def test_an_estimators_helper_counts_wherever_the_user_keeps_it(layout, tmp_path, monkeypatch):
    project, elsewhere = tmp_path / "project", tmp_path / "elsewhere"
    for folder in (project, elsewhere / "kept_here"):
        folder.mkdir(parents=True)
    monkeypatch.chdir(project)
    home, path = elsewhere, "kept_module.Model"
    if layout == "a link":
        home, path = elsewhere / "kept_here", "linked.kept_module.Model"
        (project / "linked").symlink_to(home)
    else:
        monkeypatch.syspath_prepend(elsewhere)
    if layout == "a folder that another shadows":
        home, path = project / "kept_here", "kept_here.kept_module.Model"
        home.mkdir()
    (home / "kept_module.py").write_text("import helper")

    found = set()
    for size in (1, 2):
        (home / "helper.py").write_text(f"SIZE = {size}")
        digests.import_digest.cache_clear()
        digests._source_digest.cache_clear()
        found.add(digests.import_digest(path))
    assert len(found) == 2
