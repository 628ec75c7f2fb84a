_target_: sklearn.naive_bayes.GaussianNB
var_smoothing: 1.0e-9
