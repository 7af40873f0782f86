"""Data for the page's scripts, small enough that the page stays one light file."""

import base64
import gzip
import json

import pandas as pd


def packed(table: pd.DataFrame, **more: object) -> str:
    """Gzipped JSON in base 64, with a list for each of the table's `columns`."""
    columns = ",".join(
        f"{json.dumps(name)}:{cells.to_json(orient='records')}" for name, cells in table.items()
    )
    text = f'{{"columns":{{{columns}}},"more":{json.dumps(more)}}}'
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
