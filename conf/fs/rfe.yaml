_target_: sklearn.feature_selection.RFE
estimator:
  _target_: sklearn.linear_model.LogisticRegression
  C: 1.0
step: 0.05
