_target_: fsbench.selectors.Boruta
alpha: 0.01
max_iter: 100
n_estimators: 100
max_depth: 7
robust: true
