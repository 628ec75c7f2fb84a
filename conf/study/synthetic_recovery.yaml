# @package _global_
# Mitra, Ali, Varam, Sulieman and Kamalov (2024), Tables 2 and 3
defaults:
  - override /dataset: synthetic
  - override /subset: relevant
  - override /classifier: none

split: plain

hydra:
  sweeper:
    params:
      fs: entropy,gini,mi_knn,su,mrmr,sfs,sbs,genetic
      fs.robust: false  # the published definitions
      subset.value: 1,2
