_target_: fsbench.selectors.MRMR
n_bins: 10
strategy: uniform
search:
  n_bins: [5, 10]
