_target_: fsbench.selectors.DISR
robust: true
n_bins: auto
strategy: auto
search:
  n_bins: [6, 10]
