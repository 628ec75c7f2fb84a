_target_: fsbench.selectors.ReliefF
robust: true
n_neighbors: 5
search:
  n_neighbors: [5, 10]
