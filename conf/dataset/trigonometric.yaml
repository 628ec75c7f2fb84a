# F2 > 5 sin F1.
_target_: fsbench.datasets.trigonometric
rows: 200
redundant: 5
irrelevant: 50
