_target_: sklearn.linear_model.LogisticRegression
l1_ratio: 1.0
solver: saga
tol: 0.001
