_target_: sklearn.neural_network.MLPClassifier
hidden_layer_sizes: [100]
alpha: ${oc.select:study.mlp_alpha,0.0001}
max_iter: 200
regression:
  _target_: fsbench.classifiers.ScaledMLPRegressor
