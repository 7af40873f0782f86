"""The roll as points that a GIS opens."""

from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.files import atomic

CHUNK = 50_000


def write_geojson(table: pd.DataFrame, degrees: Floats, path: Path) -> None:
    """`degrees` has each row's longitude and latitude. A row without them has no geometry."""
    dates = table.select_dtypes("datetime")
    table = table.assign(
        **{str(name): days.dt.strftime("%Y-%m-%d") for name, days in dates.items()}
    )
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for start in range(0, len(table), CHUNK):
            part = slice(start, start + CHUNK)
            rows = table[part].to_json(orient="records", lines=True).splitlines()
            features = map(_feature, rows, degrees[part].tolist())
            file.write(("," if start else "") + "\n" + ",\n".join(features))
        file.write("\n]}\n")


def _feature(properties: str, point: list[float]) -> str:
    geometry = "null" if np.isnan(sum(point)) else f'{{"type":"Point","coordinates":{point}}}'
    return f'{{"type":"Feature","geometry":{geometry},"properties":{properties}}}'
