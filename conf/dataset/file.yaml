_target_: fsbench.datasets.load_file
path: ???
target: null
drop: []
groups: null
