_target_: sklearn.feature_selection.mutual_info_classif
n_neighbors: 3
search:
  n_neighbors: [3, 7]
regression:
  _target_: sklearn.feature_selection.mutual_info_regression
