"""Whether a held-out error is too good to be true, for the run's summary and for the report."""

# In percent. Two buyers of identical flats differ by more, and so do the best appraisals.
LEAST_MEDIAN_ERROR = 2.0


def too_good_to_be_true(median_error: float) -> str | None:
    if not median_error < LEAST_MEDIAN_ERROR:
        return None
    return (
        f"This error is too good to be true: half of the held-out estimates are within "
        f"{max(median_error, 0.01):.2g}% of the price, and no market is that predictable. Look in "
        "results/columns.csv for a column that follows from the price or is known only after the "
        "sale, and list it under `ignore`; give an asking or assessed value as `prior`. Check too "
        "that no sale is in the file twice."
    )
