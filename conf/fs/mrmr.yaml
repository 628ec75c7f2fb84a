_target_: fsbench.selectors.MRMR
robust: true
n_bins: auto
strategy: auto
search:
  n_bins: [6, 10]
