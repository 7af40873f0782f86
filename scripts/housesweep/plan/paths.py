"""Where the workflow lives and where its results go."""

from pathlib import Path

RESULTS = Path("results")
SALES = RESULTS / "sales.parquet"
SET_ASIDE = RESULTS / "set_aside.csv"
COLUMNS = RESULTS / "columns.csv"
INGEST = RESULTS / "ingest.json"
SOURCE_ROWS = RESULTS / "source_rows.parquet"
FOLDS = RESULTS / "folds.parquet"
VARIANTS = RESULTS / "variants"
FITS = RESULTS / "fits"
LEADERBOARD = RESULTS / "leaderboard.csv"
FOLD_SCORES = RESULTS / "fold_scores.csv"
FINDINGS = RESULTS / "findings.json"
CLAIMS = RESULTS / "claims.csv"
OUTLIER_PROTOCOL = RESULTS / "outlier_protocol.csv"
VALIDATIONS = RESULTS / "validations.json"
RATIO_STUDY = RESULTS / "ratio_study.csv"
DRIVERS = RESULTS / "drivers.json"
FIGURES = RESULTS / "figures"
REPORT = RESULTS / "report.html"
MODEL = RESULTS / "model.zip"
LAST_FOLD_MODEL = RESULTS / "pricing" / "last_fold.zip"
HELD_OUT = RESULTS / "pricing" / "held_out.parquet"
MARKET = RESULTS / "pricing" / "market.csv"
PRICED = RESULTS / "priced.csv"
PREVIOUS = RESULTS / "previous"

STATE = RESULTS / ".state"
TASKS = STATE / "tasks.json"
SHAPE = STATE / "shape.json"
STAMPS = STATE / "done"
RESCUE = STATE / "rescue"
FAILURES = STATE / "failures"
LOCK = STATE / "lock"

PACKAGE = Path(__file__).resolve().parents[1]


def workflow_folder() -> Path:
    """The folder with the Snakefile: inside the wheel, or the root of a checkout."""
    packaged = PACKAGE / "workflow"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]


def fit_file(name: str) -> Path:
    return FITS / f"{name}.parquet"


def variant_files(recipe: str, digest: str, splits: int) -> list[Path]:
    return [VARIANTS / recipe / f"fold-{n}.{digest}.parquet" for n in range(1, splits + 1)]
