# Regression: the sum of a few columns in a chain of correlated ones, plus normal noise.
_target_: fsbench.datasets.sparse_linear
rows: 200
relevant: 10
redundant: 0
irrelevant: 190
correlation: 0.5      # of neighbours in the chain
signal_to_noise: 4.0  # a ratio of variances
