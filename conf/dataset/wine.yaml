# Chemical analyses of wines: 178 rows, 13 features, 3 classes.
_target_: fsbench.datasets.wine
