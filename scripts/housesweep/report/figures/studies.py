"""A figure for each study, of the kind that its axes call for."""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from housesweep.report.figures.study_bars import ablation, bars
from housesweep.report.figures.study_curves import curve, scatter
from housesweep.report.figures.study_heat_map import heat_map
from housesweep.report.figures.study_shape import FigureKind, StudyShape
from housesweep.report.figures.style import Chart
from housesweep.stats.findings import Findings

# Each takes the study and the name of the price column, and gives a figure and its caption.
DRAWINGS: dict[FigureKind, Callable[[StudyShape, str], tuple[Figure, str]]] = {
    "bars": bars,
    "curve": curve,
    "heat_map": heat_map,
    "ablation": ablation,
    "scatter": scatter,
}


def study_charts(findings: Findings, names: dict[str, str], target: str) -> Iterator[Chart]:
    """`names` has the name of each study's figure."""
    for study, name in names.items():
        shape = StudyShape.of(findings, study)
        yield Chart(name, *DRAWINGS[shape.kind](shape, target))
