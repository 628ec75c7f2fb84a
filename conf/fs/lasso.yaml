_target_: sklearn.linear_model.LogisticRegression
l1_ratio: 1.0
solver: saga
C: 1.0
tol: 0.001
search:
  C: [0.1, 1.0]
