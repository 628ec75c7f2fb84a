defaults:
  - config
  - _self_

output: report
sweep: null  # a sweep's name, or its start before the hyphen; null is the whole experiment
alpha: 0.05
