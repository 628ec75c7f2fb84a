_target_: sklearn.feature_selection.f_classif
regression:
  _target_: sklearn.feature_selection.f_regression
