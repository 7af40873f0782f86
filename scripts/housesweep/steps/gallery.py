"""Saving a rule's figures, and the list of them that the report reads."""

import json
from collections import defaultdict
from collections.abc import Iterator

from housesweep.files import atomic, write_text
from housesweep.report.figures.style import Chart, encoded, panels, styled
from housesweep.steps.job import Job


def save_gallery(charts: Iterator[Chart], job: Job) -> None:
    """Each chart is drawn as it is asked for, so that the style applies and memory stays flat."""
    files, listed = defaultdict(list), {}
    for file in job.output.figures:
        files[file.stem].append(file)

    def save(chart: Chart) -> None:
        for file in files.pop(chart.name):
            with atomic(file) as partial:
                partial.write_bytes(encoded(chart.figure, file.suffix[1:]))

    with styled():
        for chart in charts:
            save(chart)
            listed[chart.name] = {"title": chart.figure.get_label(), "caption": chart.caption}
        # Only the sales show whether a figure has anything in it. The report leaves these out.
        for name in list(files):
            figure, (axes,) = panels("These sales have nothing to show here", height=0.01, below=0)
            axes.set_axis_off()
            save(Chart(name, figure, ""))
    write_text(json.dumps(listed), job.output.gallery)
