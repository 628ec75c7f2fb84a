# All ten generators. A count left at null is each generator's own.
_target_: fsbench.datasets.synthetic_suite
rows: null
redundant: null
irrelevant: null
