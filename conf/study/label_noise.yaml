# @package _global_
# Mitra, Ali, Varam, Sulieman and Kamalov (2024), Tables 4 and 5
defaults:
  - synthetic_recovery

hydra:
  sweeper:
    params:
      noise.labels: 0,0.1,0.2,0.3,0.4,0.5
