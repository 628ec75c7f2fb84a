_target_: fsbench.selectors.SFS
estimator: null
cv: 5
scoring: accuracy
