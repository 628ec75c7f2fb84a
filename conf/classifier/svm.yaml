_target_: sklearn.svm.SVC
kernel: rbf
C: 1.0
gamma: scale
regression:
  _target_: fsbench.classifiers.ScaledSVR
