# One dataset from OpenML. See docs/openml.md.
_target_: fsbench.datasets.load_openml
id: ???
target: null        # null is the dataset's default target
task: auto          # this and the next few are as for dataset=file
drop: []
groups: null
time: null
categories: []
numbers: []
missing: []
deactivated: false  # load it even if OpenML has deactivated it

server: null  # null is the openml client's, https://www.openml.org/api/v1/xml unless configured otherwise
cache: null   # null is a folder inside the openml client's cache
timeout: 15   # seconds of silence before giving up
