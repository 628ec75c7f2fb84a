# The parity of the relevant bits.
_target_: fsbench.datasets.xor_5d
rows: 100
relevant: 5
redundant: 10
irrelevant: 100
