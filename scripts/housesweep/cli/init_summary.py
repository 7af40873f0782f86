"""What `init` prints: what it read, and what it guessed."""

import textwrap

from housesweep.cli.init_reading import Project
from housesweep.config.data import Data
from housesweep.tables.inference.columns import ROLES
from housesweep.tables.ingest import Ingested
from housesweep.tables.parcels.join import Joined

WIDTH = 100
LABEL_WIDTH = 12
LISTED_COLUMNS = 50
FEATURE_LABELS = {"number": "numbers", "category": "categories", "date": "other dates"}


def summary(project: Project) -> str:
    data, ingested, table = project.data, project.ingested, project.table
    sales, set_aside, columns = ingested.sales, ingested.set_aside, ingested.schema.columns
    own = table.own if isinstance(table, Joined) else table
    lines = [
        f"Read {len(sales) + len(set_aside):,} rows and {len(own.columns):,} columns from "
        f"{data.source}: {len(sales):,} sales are in use."
    ]
    lines += [
        f"  {count:,} set aside: {reason}"
        for reason, count in set_aside["reason"].value_counts().items()
    ]
    if len(ingested.to_review):
        lines.append(f"  {len(ingested.to_review):,} in use, but listed for review")
    lines.append("")
    if isinstance(table, Joined):
        lines += [*_join(table, data), ""]
    for key in ROLES:
        if (name := getattr(data, key)) is not None:
            source = " (guessed)" if key in project.guessed else ""
            lines.append(_entry(key, f"{name}{source}{_extent(key, name, ingested)}"))
    if data.address:
        lines.append(_entry("address", _listed(data.address)))
    for kind, label in FEATURE_LABELS.items():
        names = [c.name for c in columns if c.role == "feature" and c.type == kind]
        if names:
            lines.append(_entry(label, _listed(names)))
    if ignored := [f"{c.name} ({c.reason})" for c in columns if c.role == "ignored"]:
        lines.append(_entry("ignored", _listed(ignored)))

    notes = [*project.notes, *ingested.notes]
    if data.date is None:
        notes.append(
            "No date of sale was found, so models are tested on random folds. If a column holds "
            "it, name it with --date."
        )
    if notes:
        lines.append("")
    lines += [
        textwrap.fill(note, WIDTH, initial_indent="- ", subsequent_indent="  ") for note in notes
    ]
    return "\n".join(lines)


def _join(table: Joined, data: Data) -> list[str]:
    key = f"{data.id} = {data.parcels_id}" if data.parcels_id else data.id
    lacking = int((~table.found & (table.filled_per_row() > 0)).sum())
    lines = [
        f"Joined {data.parcels} on {key}: {table.found.sum():,} rows found their parcel, and "
        f"{lacking:,} found no parcel.",
        _entry("sales gave", _listed(list(table.own.columns))),
        _entry("roll gave", _listed(list(table.roll.columns))),
    ]
    if table.in_both:
        lines.append(_entry("in both", f"{_listed(table.in_both)} (taken from the sales)"))
    return lines


def _extent(key: str, name: str, ingested: Ingested) -> str:
    """Enough of a column's values to show at a glance whether it was read correctly."""
    values = ingested.sales[name]
    if key == "id":
        repeats = values.dropna().duplicated().sum()
        return f", with {repeats:,} repeat sales" if repeats else ""
    if key == "deed":
        return ""
    if key == "date":
        return f", from {values.min():%Y-%m-%d} to {values.max():%Y-%m-%d}"
    extent = f", from {values.min():,.10g} to {values.max():,.10g}"
    return f"{extent}, median {values.median():,.10g}" if key == "target" else extent


def _listed(names: list[str]) -> str:
    rest = len(names) - LISTED_COLUMNS
    return ", ".join(names[:LISTED_COLUMNS]) + (f" and {rest:,} more" if rest > 0 else "")


def _entry(label: str, text: str) -> str:
    start = f"  {label:<{LABEL_WIDTH}}"
    return textwrap.fill(text, WIDTH, initial_indent=start, subsequent_indent=" " * len(start))
