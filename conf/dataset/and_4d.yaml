# F1·F2 or F3·F4, and so on for more pairs.
_target_: fsbench.datasets.and_4d
rows: 100
relevant: 4
redundant: 8
irrelevant: 100
