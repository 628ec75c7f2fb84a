_target_: sklearn.neighbors.KNeighborsClassifier
n_neighbors: 5
weights: uniform
regression:
  _target_: sklearn.neighbors.KNeighborsRegressor
