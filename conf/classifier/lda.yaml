_target_: fsbench.classifiers.LDA
solver: svd
shrinkage: null
regression:
  _target_: sklearn.linear_model.LinearRegression
