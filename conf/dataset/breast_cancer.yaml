# Wisconsin diagnostic breast cancer: 569 rows, 30 features, 2 classes.
_target_: fsbench.datasets.breast_cancer
