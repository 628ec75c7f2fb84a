defaults:
  - config
  - _self_

port: 5000
