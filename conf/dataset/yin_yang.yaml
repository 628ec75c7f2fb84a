# The two colours of the symbol on the unit disc, with both eyes.
_target_: fsbench.datasets.yin_yang
rows: 600
redundant: 10
irrelevant: 50
