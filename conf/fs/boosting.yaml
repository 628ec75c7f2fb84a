_target_: sklearn.ensemble.GradientBoostingClassifier
n_estimators: 100
max_features: 0.3
subsample: 0.5
regression:
  _target_: sklearn.ensemble.GradientBoostingRegressor
