_target_: sklearn.feature_selection.f_classif
