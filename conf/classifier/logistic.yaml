_target_: sklearn.linear_model.LogisticRegression
max_iter: 100
regression:
  _target_: sklearn.linear_model.Ridge
