# @package _global_
# Njoku, Abelló, Bilalli and Bontempi (2022)
defaults:
  - override /dataset: openml_paper
  - override /preprocess: binned

split: plain

study:
  mlp_alpha: 0.0

hydra:
  sweeper:
    params:
      fs: gini,relieff,spec,cmim,mrmr,jmi,rfs,cfs
      fs.robust: false  # the published definitions
      subset.value: 0.5,0.6,0.7,0.8,0.9
      classifier: multinomial_nb,knn,lda,mlp
