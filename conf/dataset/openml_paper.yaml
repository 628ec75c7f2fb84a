# The 32 datasets of the filter study (Njoku et al. 2022).
_target_: fsbench.datasets.load_openml_paper

server: null  # null is the openml client's, https://www.openml.org/api/v1/xml unless configured otherwise
cache: null   # null is a folder inside the openml client's cache
timeout: 15   # seconds of silence before giving up
