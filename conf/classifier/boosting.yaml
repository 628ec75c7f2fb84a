# Boosted trees, which take categories and missing values as they are
_target_: sklearn.ensemble.HistGradientBoostingClassifier
max_iter: 100
learning_rate: 0.1
max_leaf_nodes: 31
l2_regularization: 1.0  # without it, a rare class makes the leaves diverge
early_stopping: false   # its held-out rows would ignore groups and time
regression:
  _target_: sklearn.ensemble.HistGradientBoostingRegressor
