# @package _global_
# Every selector but the wrappers, rated on the Elo scale. See docs/arena.md.
defaults:
  - override /subset: arena

folds: 3
validity: true

hydra:
  sweeper:
    params:
      dataset: breast_cancer,wine,digits,friedman1,sparse_linear
      fs: >-
        consensus,forest,boosting,permutation,boruta,entropy,elastic_net,lasso,anova,mi_knn,mi,su,gain_ratio,gini,
        mrmr,jmi,jmim,disr,cmim,cfs,relieff,multisurf,spec,rfs,synergy,random
      subset.value: 1,2,3,4,5
      classifier: boosting,linear
