# F1² + F2² + F3² < 30².
_target_: fsbench.datasets.hypersphere
rows: 400
redundant: 20
irrelevant: 100
