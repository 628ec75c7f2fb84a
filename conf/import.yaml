defaults:
  - config
  - _self_

path: null  # the folder that export wrote, or synthetic for the results that ship with fsbench
