_target_: sklearn.discriminant_analysis.LinearDiscriminantAnalysis
solver: svd
shrinkage: null
