_target_: fsbench.selectors.ReliefF
n_neighbors: 5
search:
  n_neighbors: [5, 10]
