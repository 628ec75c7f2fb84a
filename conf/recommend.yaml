defaults:
  - config
  - _self_

keep: []        # columns that are always kept
max_loss: null  # how much worse than all columns the list may score; null is 0.01 of ROC AUC, or the like
folds: 5        # outer folds; the inner folds of each are the others
output: recommendation  # folder for the page, the list and the figures
trials: null    # per search; null is two for each candidate and three more, or no limit under a timeout
timeout: null   # seconds for the whole recommendation

hydra:
  sweeper:
    params:
      fs: consensus,boruta,cmim
      classifier: linear,boosting
