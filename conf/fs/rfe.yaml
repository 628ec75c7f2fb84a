_target_: sklearn.feature_selection.RFE
estimator:
  _target_: sklearn.linear_model.LogisticRegression
step: 0.05
regression:
  estimator:
    _target_: sklearn.linear_model.Ridge
