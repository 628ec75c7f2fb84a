_target_: fsbench.selectors.SFS
robust: true
estimator: null
cv: 5
scoring: auto
