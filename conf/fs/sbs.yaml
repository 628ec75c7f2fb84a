_target_: fsbench.selectors.SBS
robust: true
estimator: null
cv: 5
scoring: auto
