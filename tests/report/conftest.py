import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from housesweep.report.figures.style import styled


@pytest.fixture
def legible():
    """Draws a figure, checks that no text is cut off or overprinted, and gives its texts."""

    def check(figure):
        drawn, canvas = [], FigureCanvasAgg(figure)
        draw = Text.draw
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Text, "draw", lambda text, to: (drawn.append(text), draw(text, to)))
            canvas.draw()
        texts = [text for text in drawn if text.get_visible() and text.get_text()]
        boxes = [text.get_window_extent().padded(-2) for text in texts]
        for position, (text, box) in enumerate(zip(texts, boxes, strict=True)):
            assert np.all(box.min >= 0) and np.all(box.max <= figure.bbox.max), text
            assert box.count_overlaps(boxes[:position]) == 0, text
        return [text.get_text() for text in texts]

    with styled():
        yield check
