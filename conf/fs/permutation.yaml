_target_: fsbench.selectors.permutation.PermutationImportance
estimator:
  _target_: sklearn.ensemble.RandomForestClassifier
  n_estimators: 50
  max_features: sqrt
n_repeats: 3
test_size: 0.3
regression:
  estimator:
    _target_: sklearn.ensemble.RandomForestRegressor
