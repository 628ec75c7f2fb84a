# @package _global_
# Mitra, Ali, Varam, Sulieman and Kamalov (2024), Tables 2 and 3
defaults:
  - override /dataset: synthetic
  - override /subset: relevant
  - override /classifier: none

hydra:
  sweeper:
    params:
      fs: entropy,gini,mi_knn,su,mrmr,sfs,sbs,genetic
      subset.value: 1,2
