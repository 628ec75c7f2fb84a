_target_: fsbench.selectors.SPEC
robust: true
criterion: phi2
graph: rbf
gamma: null
n_clusters: null
search:
  graph: [rbf, class]
