_target_: fsbench.selectors.SBS
estimator: null
cv: 5
scoring: accuracy
