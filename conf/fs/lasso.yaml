_target_: sklearn.linear_model.LogisticRegression
l1_ratio: 1.0
solver: saga
tol: 0.001
# A fixed penalty would depend on the target's units.
regression:
  _target_: sklearn.linear_model.LassoCV
  alphas: 20
  cv: 3
