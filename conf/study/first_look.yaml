# @package _global_
# Two selectors and two classifiers: what `mlflow run .` does unless told otherwise
hydra:
  sweeper:
    params:
      fs: mrmr,cfs
      classifier: lda,mlp
