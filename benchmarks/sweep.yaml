# 32 of the settings in Fang's paper, for sweep.py, which fills in data.path.
data: {path: "", target: SalePrice, id: Id}
validation: {method: kfold, folds: 5}
recipes:
  onehot: {categories: onehot}
  numbers_only: {categories: drop}
  complete_numbers: {missing: drop_columns, categories: drop}
studies:
  gaps: {models: [random_forest], recipes: [numbers_only, complete_numbers]}
  leaves:
    models: [tree]
    recipes: [onehot]
    grid: {max_leaf_nodes: [20, 30, 40, 50, 60, 70, 80, 90, 100]}
  forest:
    models: [random_forest]
    recipes: [onehot]
    grid: {n_estimators: [50, 100, 150, 200, 250, 300, 350, 400, 450, 500]}
  xgboost:
    models: [{xgboost: {learning_rate: 0.05}}]
    recipes: [onehot]
    grid: {n_estimators: [100, 150, 200, 250, 300, 350, 400, 450, 500]}
  other_boosters: {models: [gradient_boosting, lightgbm], recipes: [onehot]}
