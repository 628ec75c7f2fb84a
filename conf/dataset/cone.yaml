# F1² + F2² < F3².
_target_: fsbench.datasets.cone
rows: 400
redundant: 20
irrelevant: 100
