"""Starting a command that prices houses without a second of needless imports."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def import_boosters_alone() -> Iterator[None]:
    """LightGBM and XGBoost import scikit-learn if they can, which a saved model never needs."""
    if "sklearn" in sys.modules:
        yield
        return
    # Importing makes many objects and no garbage, so collecting it often only costs time.
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    # Python reads None as a module that is not installed.
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        # Forget the boosters too, so that a later import in this process gets them whole.
        for name in list(sys.modules):
            if name.partition(".")[0] in ("sklearn", "lightgbm", "xgboost"):
                del sys.modules[name]
