# F2 > F1.
_target_: fsbench.datasets.straight_line
rows: 200
redundant: 20
irrelevant: 100
