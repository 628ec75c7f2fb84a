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
split: auto   # plain: ordinary folds, even where rows are copies, share a subject or follow a date
metric: null  # for tables, tests and searches; null is balanced_accuracy, or r2 for a numeric target
validity: false  # also select with as many noise columns added, and log the share of real picks
noise:
  labels: 0.0           # share of training labels moved to the next class
  drop_irrelevant: 0.0  # share of the irrelevant columns dropped

workers: null     # processes; null is one per core, and 0 runs in this process
scheduler: null   # tcp://host:port of a Dask cluster to use instead
time_limit: null  # seconds that one fit of a selector or classifier may take
force: false      # compute again what the store already has
dry_run: false    # say what would be computed, and stop
output: null      # folder for what report, recommend and datasets write

control: null  # in a report, the selector to set against each of the others
names: {}      # in a report, what to call selectors and classifiers

tracking:
  uri: null         # null is $MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db
  experiment: null  # null is the one `mlflow run` chose, or else fsbench

hydra:
  mode: MULTIRUN  # a single run is a grid of one cell
