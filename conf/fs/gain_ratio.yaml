_target_: fsbench.selectors.GainRatio
robust: true
n_bins: auto
strategy: auto
search:
  n_bins: [6, 10]
