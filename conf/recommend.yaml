defaults:
  - config
  - _self_

folds: 5  # outer folds, and inner folds within each
output: recommendation
trials: null   # per search; null is 48, or no limit if timeout is set
timeout: null  # seconds for all searches together

hydra:
  sweeper:
    params:
      fs: mrmr,jmi,cmim,cfs,relieff,rfs,anova
