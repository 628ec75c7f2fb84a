# F1 = ±F3 cos 6F3 and F2 = ±F3 sin 6F3, the sign being the class.
_target_: fsbench.datasets.double_spiral
rows: 200
redundant: 30
irrelevant: 120
