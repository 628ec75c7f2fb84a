# Regression: 10 sin(π F1 F2) + 20 (F3 − ½)² + 10 F4 + 5 F5, plus normal noise.
_target_: fsbench.datasets.friedman1
rows: 500
redundant: 0
irrelevant: 95
noise: 1.0  # standard deviation
