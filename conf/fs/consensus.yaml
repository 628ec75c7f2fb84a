_target_: fsbench.selectors.Consensus
fdr: 0.1
n_estimators: 200
robust: true
