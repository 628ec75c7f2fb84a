_target_: fsbench.selectors.Synergy
robust: true
budget: 1.0e+10
max_rows: 1000
max_columns: 1000
