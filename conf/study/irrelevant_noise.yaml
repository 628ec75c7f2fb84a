# @package _global_
# Mitra, Ali, Varam, Sulieman and Kamalov (2024), Tables 6 and 7
defaults:
  - synthetic_recovery

hydra:
  sweeper:
    params:
      noise.drop_irrelevant: 0,0.1,0.2,0.3,0.4,0.5
