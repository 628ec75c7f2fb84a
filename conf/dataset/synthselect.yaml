# The ten files published at github.com/ro1406/SynthSelect.
_target_: fsbench.datasets.load_synthselect
path: ???
