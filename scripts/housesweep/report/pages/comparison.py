"""The comparison of models, arranged for the page."""

from collections import Counter
from dataclasses import dataclass

from housesweep.report.figures.study_shape import StudyShape, cell_name, value_text
from housesweep.report.words import counted, error_text
from housesweep.stats.findings import AxisEffect, Findings, Row


@dataclass(frozen=True)
class Line:
    """A setting on the leaderboard. Several studies may share it."""

    row: Row
    studies: list[str]

    @property
    def setting(self) -> str:
        share = {"train_share": self.row.train_share} if self.row.train_share < 1 else {}
        return ", ".join(f"{name}={value}" for name, value in (self.row.params | share).items())


@dataclass(frozen=True)
class StudySummary:
    name: str
    title: str
    picture: str
    result: str
    effects: list[str]


def leaderboard_lines(findings: Findings) -> list[Line]:
    lines: dict[tuple[str, str, str], Line] = {}
    for row in findings.ranked:
        lines.setdefault((row.fit, row.column, row.recipe), Line(row, [])).studies.append(row.study)
    return list(lines.values())


def ties_by_model(lines: list[Line]) -> Counter[str]:
    """How many settings, other than the winner, cannot be told apart from it."""
    return Counter(line.row.model for line in lines[1:] if line.row.tied_with_best)


def study_summary(findings: Findings, name: str, title: str, picture: str) -> StudySummary:
    study = StudyShape.of(findings, name)
    best, count = study.best, len(study.rows)
    ties = sum(row.tied_in_study for row in study.rows) - 1
    result = (
        f"The lowest {study.ranking.label} is {error_text(best.error)}, with {cell_name(best)}."
    )
    if count == 1:
        result = f"The {study.ranking.label} of {cell_name(best)} is {error_text(best.error)}."
    elif count == 2:
        result += f" The other setting {'ties with it' if ties else 'is clearly worse'}."
    elif ties in (0, count - 1):
        result += (
            f" The other {count - 1:,} settings {'tie with it' if ties else 'are clearly worse'}."
        )
    else:
        result += f" Of the other {count - 1:,} settings, {ties:,} tie{'s' * (ties == 1)} with it."
    effects = [_effect(e, best.error) for e in findings.axis_effects if e.study == name]
    if best.trial is not None:
        # Each value was drawn once, and the search chose which, so no average over them is fair.
        pruned = counted(len(findings.pruned[name]), "further trial")
        effects = [f"The search was adaptive, and cut {pruned} short: see results/trials.csv."]
    elif effects and not study.is_grid and study.kind != "ablation":
        effects.append("The settings were drawn at random, so one axis can show another’s effect.")
    elif ties == count - 1 and any(e.mattered for e in findings.axis_effects if e.study == name):
        effects.append("An average over the other axes is steadier than any one setting.")
    if best.further_fits:
        effects.append(
            f"These errors are over {len(best.further_fits) + 1} dealings of the folds; the "
            "leaderboard has the first."
        )
    return StudySummary(name, title, picture, result, effects)


def _effect(effect: AxisEffect, error: float) -> str:
    gap = error_text(effect.gap, like=error)
    subject = "The cleaning option" if effect.axis == "ablation" else f"The choice of {effect.axis}"
    if effect.inert:
        return f"{subject} left every price identical, so it has no effect with these settings."
    if not effect.mattered:
        return f"{subject} made no clear difference: the widest gap, {gap}, could be chance."
    best, worst = (
        f"“{value}”" if isinstance(value, str) else value_text(value)
        for value in (effect.best, effect.worst)
    )
    return f"{subject} mattered: {best} beat {worst} by {gap}."
