_target_: fsbench.selectors.CFS
n_bins: 10
strategy: uniform
search:
  n_bins: [5, 10]
