"""What the report and the summary must say, and what they must not show."""

from housesweep.plausibility import too_good_to_be_true
from project import CONFIG, Project, small_sales


def test_an_honest_error_is_not_doubted():
    assert too_good_to_be_true(2.7) is None


def test_a_kept_leak_is_called_too_good_and_ignored_values_stay_out(tmp_path):
    sales = small_sales().assign(
        Buyer=["Zelda Quux", "Yann Quux"] * 60, agent=["Xeno", "Wren"] * 60
    )
    sales = sales.assign(fee=sales["price"] / 50, code=[987654321, 987654329] * 60)
    sales.loc[3, ["price", "town"]] = 0, "Atlantis"
    data = CONFIG["data"] | {"ignore": ["agent", "code"], "allow_leaks": ["fee"]}
    project = Project(tmp_path, sales, data=data, studies={"line": {"models": ["linear"]}})
    assert "too good to be true" in project.run("-j1")
    page = (project.results / "report.html").read_text(encoding="utf-8")
    assert "too good to be true" in page
    assert [
        text
        for text in ("Zelda Quux", "Xeno<", "987654321", "987,654,321", "Atlantis")
        if text in page
    ] == []
