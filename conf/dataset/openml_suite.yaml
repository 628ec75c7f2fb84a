# The datasets of a benchmark suite on OpenML. See docs/openml.md.
_target_: fsbench.datasets.load_openml_suite
suite: ???  # CC18, CTR23, a suite's id or alias, or the ready list wide or regression

server: null  # null is the openml client's, https://www.openml.org/api/v1/xml unless configured otherwise
cache: null   # null is a folder inside the openml client's cache
timeout: 15   # seconds of silence before giving up
