_target_: fsbench.selectors.MultiSURF
robust: true
