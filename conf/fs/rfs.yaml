_target_: fsbench.selectors.RFS
robust: true
gamma: 0.1
tol: 2.0e-5
max_iter: 500
search:
  gamma: [0.1, 1.0, 10.0]
