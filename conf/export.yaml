defaults:
  - config
  - _self_

output: bundle  # the folder to write; its name becomes the study's
sweep: null     # a sweep's name, or its start before the hyphen; null is the whole experiment
