"""AutoGluon's side of pricing.py, run by its own interpreter: CASE PRESET SECONDS."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor

case, preset, seconds = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
roles = json.loads((case / "case.json").read_text("utf-8"))


def read(name: str) -> pd.DataFrame:
    table = pd.read_parquet(case / name).drop(columns=[roles.get("id")], errors="ignore")
    if roles.get("date") in table:
        table[roles["date"]] = pd.to_datetime(table[roles["date"]]).astype("datetime64[ns]")
    return table.astype(dict.fromkeys(table.select_dtypes("string"), object))


sales, target = read("sales.parquet"), roles["target"]
sales[target] = np.log(sales[target].astype(float))
predictor = TabularPredictor(target, problem_type="regression", path="models", verbosity=1)
predictor.fit(sales, presets=preset, time_limit=seconds)
np.save("prices.npy", np.exp(predictor.predict(read("houses.parquet")).to_numpy(float)))
