# Your own table, hidden among redundant and irrelevant columns. It takes every option of `file`.
defaults:
  - file
  - _self_

_target_: fsbench.datasets.load_padded_file
redundant: 20
irrelevant: 100
