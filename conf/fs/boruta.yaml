_target_: fsbench.selectors.Boruta
alpha: 0.01
max_iter: 100
n_estimators: 100
max_depth: 7
robust: true
search:
  max_iter: [25]  # recommend needs only the ranking, which settles long before the last decision
