defaults:
  - _self_
  - dataset: straight_line
  - fs: mrmr
  - subset: power
  - classifier: lda
  - preprocess: scaled
  - study: null
  - override hydra/sweeper: grid
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0
folds: 10
noise:
  labels: 0.0           # share of training labels moved to the next class
  drop_irrelevant: 0.0  # share of the irrelevant columns dropped

workers: null     # processes; null is one per core
scheduler: null   # tcp://host:port of a Dask cluster to use instead
time_limit: null  # seconds that one fit of a selector may take
force: false      # compute again what the store already has
dry_run: false    # say what would be computed, and stop
output: null      # folder for what report, recommend and datasets write

tracking:
  uri: null         # null is $MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db
  experiment: null  # null is the one `mlflow run` chose, or else fsbench

hydra:
  mode: MULTIRUN  # a single run is a grid of one cell
