_target_: fsbench.selectors.Entropy
