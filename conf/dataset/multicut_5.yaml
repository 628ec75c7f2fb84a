# Five classes, each one or two bands of F1 − 2F2 + 5F3 − 4F4 + 8F5 − 7F6.
_target_: fsbench.datasets.multicut_5
rows: 500
redundant: 20
irrelevant: 100
