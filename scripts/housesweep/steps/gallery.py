"""Saving a rule's figures, and the list of them that the report reads."""

import json
from collections.abc import Iterator
from pathlib import Path

from housesweep.files import atomic, write_text
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.report.figures.style import Chart, png, styled


def save_gallery(charts: Iterator[Chart], task: Task) -> list[Path]:
    """Each chart is drawn as it is asked for, so that the style applies and memory stays flat."""
    listed = {}
    with styled():
        for chart in charts:
            file = paths.FIGURES / f"{chart.name}.png"
            with atomic(file) as partial:
                partial.write_bytes(png(chart.figure))
            listed[str(file)] = {"title": chart.figure.get_label(), "caption": chart.caption}
    write_text(json.dumps(listed), Path(task.outputs[0]))
    return list(map(Path, listed))
