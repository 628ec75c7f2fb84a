_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 100
max_depth: null
regression:
  _target_: sklearn.ensemble.RandomForestRegressor
