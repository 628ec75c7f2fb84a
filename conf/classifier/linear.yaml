# Logistic or ridge regression, with the penalty tuned within the training rows
_target_: fsbench.classifiers.LinearClassifier
regression:
  _target_: fsbench.classifiers.LinearRegressor
