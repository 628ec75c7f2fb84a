defaults:
  - config
  - _self_

output: report
sweep: null  # one sweep's name; null is the whole experiment
alpha: 0.05
