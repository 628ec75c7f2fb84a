_target_: fsbench.selectors.RandomSubset
