_target_: fsbench.selectors.Entropy
robust: true
