# Two papers on the Ames sales, then a model that prices Kaggle's test houses.
# Every key is described in docs/config.md. For your own sales, run `housesweep init`.

data:
  path: data/ames/train.csv
  target: SalePrice
  id: Id

# scikit-learn's shuffled KFold. Fang's single split would be {method: holdout}.
validation: {method: kfold, folds: 5, repeats: 1}
seed: 0

# A recipe says how to clean the sales. It learns from each fold's training rows only.
recipes:
  onehot: {missing: mean, categories: onehot}
  numbers_only: {missing: mean, categories: drop}
  complete_numbers: {missing: drop_columns, categories: drop}
  # Kolla et al.'s steps. Their outlier rule has a study of its own below.
  kolla:
    years: ages
    missing: median
    skewed: log
    blank_category: missing
    categories: onehot
    scale: standard
    target: log

# A study is models x recipes x grid, and gets a figure. Parameters have the library's names.
studies:
  missing_values:
    title: "Fang, table 1: drop columns with gaps, or impute"
    models: [random_forest]
    recipes: [complete_numbers, numbers_only]
    repeats: 2  # a close verdict must not turn on one dealing of the folds
  categories:
    title: "Fang, table 2: drop categories, or one-hot encode"
    models: [random_forest]
    recipes: [numbers_only, onehot]
    repeats: 3
  tree_size:
    title: "Fang, figure 3: leaves in a single tree"
    models: [tree]
    recipes: [onehot]
    grid: {max_leaf_nodes: [20, 30, 40, 50, 60, 70, 80, 90, 100]}
  # One fit serves a whole n_estimators axis, and any other study's count that lies on it.
  forest_size:
    title: "Fang, figure 4: trees in a random forest"
    models: [random_forest]
    recipes: [onehot]
    grid: {n_estimators: [50, 100, 150, 200, 250, 300, 350, 400, 450, 500]}
  xgboost_size:
    title: "Fang, figure 5: trees in XGBoost"
    models: [xgboost]
    recipes: [onehot]
    params: {learning_rate: 0.05}  # the paper says only "small"
    grid: {n_estimators: [100, 150, 200, 250, 300, 350, 400, 450, 500]}
  five_models:
    title: "Fang, table 3: five models"
    models:  # a model can carry parameters of its own
      - tree: {max_leaf_nodes: 70}
      - random_forest: {n_estimators: 450}
      - lightgbm
      - gradient_boosting
      - xgboost: {n_estimators: 200, learning_rate: 0.05}
    recipes: [onehot]
  forest_features:
    title: "Fang, section 2.2: √m candidate features at each split, or all"
    models:
      - random_forest: {max_features: sqrt}
      - random_forest
    recipes: [onehot]
  xgboost_rate:
    title: "Fang, future work: XGBoost's learning rate against its trees"
    models: [xgboost]
    recipes: [onehot]
    grid:
      learning_rate: [0.02, 0.05, 0.1, 0.3]
      n_estimators: [100, 200, 300, 400, 500]

  kolla_models:
    title: "Kolla, table 1: four models at their defaults"
    metric: rmsle
    models: [linear, tree, random_forest, gradient_boosting]
    recipes: [kolla]
    repeats: 2
  # The paper's criterion "mse" and max_features "auto" are today's squared_error and 1.0,
  # which are the defaults. It prints no tuned setting for gradient boosting.
  kolla_tree:
    title: "Kolla, section III: the tree, default against tuned"
    metric: rmsle
    models:
      - tree
      - tree: {max_depth: 10, min_samples_split: 4, min_samples_leaf: 3}
    recipes: [kolla]
    repeats: 8
  kolla_tuned:
    title: "Kolla, section III: the forest, default against tuned"
    metric: rmsle
    models:
      - random_forest
      - random_forest: {n_estimators: 400, max_depth: 70, min_samples_split: 10, min_samples_leaf: 4}
    recipes: [kolla]
  kolla_linear:
    title: "Kolla, section III: linear regression, by gradient descent and with penalties"
    metric: rmsle
    models:
      - linear
      - sgd: {penalty: None, learning_rate: adaptive, eta0: 0.005}
      - lasso: {alpha: 0.0005, max_iter: 5000}
      - ridge: {alpha: 10}
      - elastic_net: {alpha: 0.001, l1_ratio: 0.5, max_iter: 5000}
    recipes: [kolla]
  # A search draws seeded settings from lists and ranges. Raising draws keeps the fits made.
  forest_search:
    title: "Kolla, section III: randomized search for the forest"
    metric: rmsle
    models: [random_forest]
    recipes: [kolla]
    search:
      draws: 5
      space:
        max_depth: [10, 30, 70]
        max_features: {low: 0.1, high: 0.5}
        min_samples_leaf: {low: 1, high: 5}
  # Scaling cannot change exact least squares. Kolla's argument is about gradient descent.
  descent:
    title: "Kolla, section III: standardising for gradient descent"
    metric: rmsle
    models:
      - sgd: {penalty: None, learning_rate: adaptive, eta0: 0.005}
    recipes: [kolla]
    vary: {scale: [standard, none]}

  logs:
    title: "Kolla, section II: logs of skewed columns for linear regression"
    metric: rmsle
    models: [linear]
    recipes: [kolla]
    vary: {skewed: [log, keep]}
    repeats: 8

  gaps:
    title: "Kolla, section II: imputing for gradient boosting"
    metric: rmsle
    models: [gradient_boosting]
    recipes: [kolla]
    vary: {missing: [median, drop_columns]}
    repeats: 3

  # An ablation changes one recipe option at a time.
  ablation:
    title: "Kolla's thesis: what each cleaning step is worth"
    metric: rmsle
    models:
      - linear
      - tree
      - random_forest: {n_estimators: 30}
      - gradient_boosting
    recipes: [kolla]
    ablation:
      years: keep
      missing: drop_columns
      skewed: keep
      blank_category: most_frequent
      scale: none
      target: price
      outliers: iqr

# Fits a blend, saves it as results/model.zip and prices these houses. Remove it to compare only.
pricing:
  houses: data/ames/test.csv

report:
  ratios_by: Neighborhood

# What the papers published. The verdicts go to results/claims.csv.
claims: data/ames/claims.yaml
