# Handwritten digits of 8 × 8 pixels: 1,797 rows, 64 features, 10 classes.
_target_: fsbench.datasets.digits
