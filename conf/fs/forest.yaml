_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 100
max_features: sqrt
regression:
  _target_: sklearn.ensemble.RandomForestRegressor
