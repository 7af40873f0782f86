# Edit this file, then `housesweep run` again: only what changed is refitted.
data:  # results/columns.csv shows how each column was read
  path: "sales.csv"
  target: "price"
  id: "id"
  date: "sold"
  latitude: "lat"
  longitude: "lon"
  # ignore: [Agent]  # columns that are unknown before a house sells
  # categorical: [Zone]  # codes that look like numbers; `numeric` does the reverse
  # keep: {Type: [Residential]}  # use only these rows

# Each model is scored on sales later than it learned from.
validation: {method: time, folds: 5}  # kfold, time, area or holdout
seed: 0

recipes:  # ways to prepare the columns, each learned from a fold's training rows alone
  scaled: {missing: median, categories: target, skewed: log, scale: standard, target: log}
  native: {missing: keep, categories: native, target: log}
  encoded: {missing: median, categories: target, target: log}

studies:  # each is models x recipes x grid; parameters have their libraries' names
  linear:
    models: [ridge]
    recipes: [scaled]
    grid: {alpha: [1.0, 30.0]}
  boosting:
    models: [lightgbm, xgboost]
    recipes: [native]
    params: {learning_rate: 0.05, max_depth: 4}
    grid: {n_estimators: [100, 200, 400]}
  forest:
    models: [random_forest]
    recipes: [encoded]
    params: {n_estimators: 100, max_features: 0.33}

# Fits a blend and saves it as results/model.zip. Remove this to compare only.
pricing: {}  # {houses: FILE} also prices the houses in FILE
