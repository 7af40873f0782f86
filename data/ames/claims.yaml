# What the two papers published, and which cells of config.yaml measure it.
# The verdicts are computed: see docs/papers.md.
data_sha256: 1e18addf81e5e4d347cc17ee6075bbe4a42b7fa26b9e5b063e8f692a5f929d41
holdout_share: 0.2

papers:
  Fang: Lingjie Fang, "Machine learning models for house price prediction"
  Kolla: J. V. V. Kolla, P. C. Vemula and V. S. Mohit, "An Optimized way to Solve Regression Problems" (2021)

outlier_protocol:
  - {study: ablation, recipe: kolla.outliers-iqr}

assumptions:
  split: &split One random 80/20 split; mean imputation and one-hot categories; library defaults.
  numeric: &numeric One random 80/20 split; numeric columns only; a forest of 100 trees.
  forest: &forest One random 80/20 split; mean imputation; a forest of 100 trees.
  rate: &rate One random 80/20 split; XGBoost's learning rate is 0.05; otherwise library defaults.
  log: &log One random 80/20 split; errors are on the log price; one-hot categories; default settings; outliers kept.
  training: &training The published figure is a score on the training rows, on the log price, at default settings.
  time: &time Time means CPU seconds for one fold, at default settings.
  step: &step The log price; one step changed at a time; every held-out house is scored.

claims:
  - paper: Fang
    claim: "Table 1: MAE when columns with gaps are dropped"
    published: 18852
    of: {study: missing_values, recipe: complete_numbers}
    assumption: *numeric
  - paper: Fang
    claim: "Table 1: MAE when gaps are imputed"
    published: 17809
    of: {study: missing_values, recipe: numbers_only}
    assumption: *numeric
  - paper: Fang
    claim: "Imputing beats dropping columns"
    published: 1043
    lower: [{study: missing_values, recipe: numbers_only}]
    than: [{study: missing_values, recipe: complete_numbers}]
    assumption: *numeric
  - paper: Fang
    claim: "Table 2: MAE when categories are dropped"
    published: 17977
    of: {study: categories, recipe: numbers_only}
    assumption: *forest
  - paper: Fang
    claim: "Table 2: MAE with one-hot encoding"
    published: 17628
    of: {study: categories, recipe: onehot}
    assumption: *forest
  - paper: Fang
    claim: "One-hot encoding beats dropping categories"
    published: 349
    lower: [{study: categories, recipe: onehot}]
    than: [{study: categories, recipe: numbers_only}]
    assumption: *forest
  - paper: Fang
    claim: "Figure 3: 70 leaves are best for a single tree"
    lower: [{study: tree_size, params: {max_leaf_nodes: 70}}]
    than: [{study: tree_size}]
    assumption: *split
  - paper: Fang
    claim: "Figure 4: 450 trees are best for the forest"
    lower: [{study: forest_size, params: {n_estimators: 450}}]
    than: [{study: forest_size}]
    assumption: *split
  - paper: Fang
    claim: "Figure 5: 200 trees are best for XGBoost"
    lower: [{study: xgboost_size, params: {learning_rate: 0.05, n_estimators: 200}}]
    than: [{study: xgboost_size}]
    assumption: *rate
  - paper: Fang
    claim: "Table 3: MAE of a tree of 70 leaves"
    published: 24632
    of: {study: five_models, model: tree}
    assumption: *split
  - paper: Fang
    claim: "Table 3: MAE of a forest of 450 trees"
    published: 17609
    of: {study: five_models, model: random_forest}
    assumption: *split
  - paper: Fang
    claim: "Table 3: MAE of LightGBM"
    published: 16898
    of: {study: five_models, model: lightgbm}
    assumption: *split
  - paper: Fang
    claim: "Table 3: MAE of gradient boosting"
    published: 16893
    of: {study: five_models, model: gradient_boosting}
    assumption: *split
  - paper: Fang
    claim: "Table 3: MAE of XGBoost with 200 trees"
    published: 16370
    of: {study: five_models, model: xgboost}
    assumption: *rate
  - paper: Fang
    claim: "XGBoost has the lowest MAE"
    published: 523
    lower: [{study: five_models, model: xgboost}]
    than: [{study: five_models}]
    assumption: *rate
  - paper: Fang
    claim: "Gradient boosting is ahead of LightGBM"
    published: 5
    lower: [{study: five_models, model: gradient_boosting}]
    than: [{study: five_models, model: lightgbm}]
    assumption: *split
  - paper: Fang
    claim: "All three boosters beat the forest"
    published: 711
    lower:
      - {study: five_models, model: xgboost}
      - {study: five_models, model: gradient_boosting}
      - {study: five_models, model: lightgbm}
    than: [{study: five_models, model: random_forest}]
    assumption: *rate
  - paper: Fang
    claim: "The single tree has the highest MAE"
    published: 7023
    lower:
      - {study: five_models, model: xgboost}
      - {study: five_models, model: gradient_boosting}
      - {study: five_models, model: lightgbm}
      - {study: five_models, model: random_forest}
    than: [{study: five_models, model: tree}]
    assumption: *rate
  - paper: Kolla
    claim: "Table 1: MSE of linear regression"
    published: 0.0156138
    of: {study: logs, recipe: kolla, metric: mse_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: RMSE of linear regression"
    published: 0.1249553
    of: {study: logs, recipe: kolla, metric: rmsle}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: R² of linear regression"
    published: 0.90
    rounded_to: 0.01
    of: {study: logs, recipe: kolla, metric: r2_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: MSE of the decision tree"
    published: 0.0454337
    of: {study: kolla_tree, params: {}, metric: mse_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: RMSE of the decision tree"
    published: 0.2131518
    of: {study: kolla_tree, params: {}, metric: rmsle}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: R² of the decision tree"
    published: 0.84
    rounded_to: 0.01
    of: {study: kolla_tree, params: {}, metric: r2_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: MSE of the random forest"
    published: 0.0028343
    of: {study: kolla_models, model: random_forest, metric: mse_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: RMSE of the random forest"
    published: 0.0532385
    of: {study: kolla_models, model: random_forest, metric: rmsle}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: R² of the random forest"
    published: 0.98
    rounded_to: 0.01
    of: {study: kolla_models, model: random_forest, metric: r2_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: MSE of gradient boosting"
    published: 0.0156138
    of: {study: kolla_models, model: gradient_boosting, metric: mse_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: RMSE of gradient boosting"
    published: 0.1249553
    of: {study: kolla_models, model: gradient_boosting, metric: rmsle}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: R² of gradient boosting"
    published: 0.91
    rounded_to: 0.01
    of: {study: kolla_models, model: gradient_boosting, metric: r2_log}
    assumption: *log
  - paper: Kolla
    claim: "Table 1: the forest's RMSE, read as its training error"
    published: 0.0532385
    of: {study: kolla_models, model: random_forest, metric: train_rmsle}
    assumption: *training
  - paper: Kolla
    claim: "Table 1: the forest's R², read as its training score"
    published: 0.98
    rounded_to: 0.01
    of: {study: kolla_models, model: random_forest, metric: train_r2_log}
    assumption: *training
  - paper: Kolla
    claim: "Table 1: linear regression and gradient boosting have the same RMSE, though their R² differs"
    published: 0
    of: {study: kolla_models, model: linear, metric: rmsle}
    equals: {study: kolla_models, model: gradient_boosting, metric: rmsle}
    assumption: *log
  - paper: Kolla
    claim: "The forest performs best"
    published: 0.0717168
    lower: [{study: kolla_models, model: random_forest, metric: rmsle}]
    than: [{study: kolla_models, metric: rmsle}]
    assumption: *log
  - paper: Kolla
    claim: "The forest has a lower error than linear regression"
    published: 0.0717168
    lower: [{study: kolla_models, model: random_forest, metric: rmsle}]
    than: [{study: kolla_models, model: linear, metric: rmsle}]
    assumption: *log
  - paper: Kolla
    claim: "The tree has the lowest training error"
    lower: [{study: kolla_models, model: tree, metric: train_rmsle}]
    than: [{study: kolla_models, metric: train_rmsle}]
    assumption: *log
  - paper: Kolla
    claim: "The tree overfits: it does worse on unseen houses than on its training rows"
    lower: [{study: kolla_models, model: tree, metric: train_rmsle}]
    than: [{study: kolla_models, model: tree, metric: rmsle}]
    assumption: *log
  - paper: Kolla
    claim: "The forest overfits less than the tree"
    lower: [{study: kolla_models, model: random_forest, metric: overfit}]
    than: [{study: kolla_models, model: tree, metric: overfit}]
    assumption: *log
  - paper: Kolla
    claim: "Linear regression fits faster than the forest and gradient boosting"
    lower: [{study: kolla_models, model: linear, metric: fit_seconds}]
    than:
      - {study: kolla_models, model: random_forest, metric: fit_seconds}
      - {study: kolla_models, model: gradient_boosting, metric: fit_seconds}
    assumption: *time
  - paper: Kolla
    claim: "Linear regression predicts faster than the forest"
    lower: [{study: kolla_models, model: linear, metric: predict_seconds}]
    than: [{study: kolla_models, model: random_forest, metric: predict_seconds}]
    assumption: *time
  - paper: Kolla
    claim: "Cleaning lowers error: imputing beats dropping, for gradient boosting"
    lower: [{study: gaps, recipe: kolla, metric: rmsle}]
    than: [{study: gaps, recipe: kolla.missing-drop_columns, metric: rmsle}]
    assumption: *step
  - paper: Kolla
    claim: "Cleaning lowers error: the log of skewed columns helps linear regression"
    lower: [{study: logs, recipe: kolla, metric: rmsle}]
    than: [{study: logs, recipe: kolla.skewed-keep, metric: rmsle}]
    assumption: *step
  - paper: Kolla
    claim: "Cleaning lowers error: standardising helps linear regression by gradient descent"
    lower: [{study: descent, recipe: kolla, metric: rmsle}]
    than: [{study: descent, recipe: kolla.scale-none, metric: rmsle}]
    assumption: *step
  - paper: Kolla
    claim: "Cleaning lowers error: the log of the price helps linear regression"
    lower: [{study: ablation, recipe: kolla, model: linear, metric: rmsle}]
    than: [{study: ablation, recipe: kolla.target-price, model: linear, metric: rmsle}]
    assumption: *step
  - paper: Kolla
    claim: "Cleaning lowers error: removing outliers helps gradient boosting"
    lower:
      - {study: ablation, recipe: kolla.outliers-iqr, model: gradient_boosting, metric: rmsle}
    than: [{study: ablation, recipe: kolla, model: gradient_boosting, metric: rmsle}]
    assumption: *step
