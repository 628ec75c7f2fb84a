# @package _global_
grids:
- dataset:
  - _choice_: synthetic
    _target_: fsbench.datasets.synthetic_suite
    rows: null
    redundant: null
    irrelevant: null
  fs:
  - _choice_: anova
    _target_: sklearn.feature_selection.f_classif
    regression:
      _target_: sklearn.feature_selection.f_regression
  - _choice_: boruta
    _target_: fsbench.selectors.Boruta
    alpha: 0.01
    max_iter: 100
    n_estimators: 100
    max_depth: 7
    robust: false
    search:
      max_iter:
      - 25
    _changed_: true
  - _choice_: cfs
    _target_: fsbench.selectors.CFS
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: cmim
    _target_: fsbench.selectors.CMIM
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: boosting
    _target_: sklearn.ensemble.GradientBoostingClassifier
    n_estimators: 100
    max_features: 0.3
    subsample: 0.5
    regression:
      _target_: sklearn.ensemble.GradientBoostingRegressor
  - _choice_: disr
    _target_: fsbench.selectors.DISR
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: consensus
    _target_: fsbench.selectors.Consensus
    fdr: 0.1
    n_estimators: 200
    robust: false
    _changed_: true
  - _choice_: elastic_net
    _target_: sklearn.linear_model.LogisticRegression
    l1_ratio: 0.5
    solver: saga
    tol: 0.001
    regression:
      _target_: sklearn.linear_model.ElasticNetCV
      alphas: 20
      cv: 3
  - _choice_: entropy
    _target_: fsbench.selectors.Entropy
    robust: false
    _changed_: true
  - _choice_: gain_ratio
    _target_: fsbench.selectors.GainRatio
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: forest
    _target_: sklearn.ensemble.RandomForestClassifier
    n_estimators: 100
    max_features: sqrt
    regression:
      _target_: sklearn.ensemble.RandomForestRegressor
  - _choice_: gini
    _target_: fsbench.selectors.Gini
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: jmi
    _target_: fsbench.selectors.JMI
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: jmim
    _target_: fsbench.selectors.JMIM
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: lasso
    _target_: sklearn.linear_model.LogisticRegression
    l1_ratio: 1.0
    solver: saga
    tol: 0.001
    regression:
      _target_: sklearn.linear_model.LassoCV
      alphas: 20
      cv: 3
  - _choice_: mi
    _target_: fsbench.selectors.MutualInfo
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: mi_knn
    _target_: sklearn.feature_selection.mutual_info_classif
    n_neighbors: 3
    search:
      n_neighbors:
      - 3
      - 7
    regression:
      _target_: sklearn.feature_selection.mutual_info_regression
  - _choice_: mrmr
    _target_: fsbench.selectors.MRMR
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: multisurf
    _target_: fsbench.selectors.MultiSURF
    robust: false
    _changed_: true
  - _choice_: permutation
    _target_: fsbench.selectors.permutation.PermutationImportance
    estimator:
      _target_: sklearn.ensemble.RandomForestClassifier
      n_estimators: 50
      max_features: sqrt
    n_repeats: 3
    test_size: 0.3
    regression:
      estimator:
        _target_: sklearn.ensemble.RandomForestRegressor
  - _choice_: random
    _target_: fsbench.selectors.RandomSubset
  - _choice_: relieff
    _target_: fsbench.selectors.ReliefF
    robust: false
    n_neighbors: 5
    search:
      n_neighbors:
      - 5
      - 10
    _changed_: true
  - _choice_: rfe
    _target_: sklearn.feature_selection.RFE
    estimator:
      _target_: sklearn.linear_model.LogisticRegression
    step: 0.05
    regression:
      estimator:
        _target_: sklearn.linear_model.Ridge
  - _choice_: rfs
    _target_: fsbench.selectors.RFS
    robust: false
    gamma: 0.1
    tol: 2.0e-05
    max_iter: 500
    search:
      gamma:
      - 0.1
      - 1.0
      - 10.0
    _changed_: true
  - _choice_: genetic
    _target_: fsbench.selectors.Genetic
    robust: false
    population_size: 50
    n_generations: 40
    mutation_rate: 0.5
    estimator: null
    cv: 5
    scoring: auto
    _changed_: true
  - _choice_: sfs
    _target_: fsbench.selectors.SFS
    robust: false
    estimator: null
    cv: 5
    scoring: auto
    _changed_: true
  - _choice_: spec
    _target_: fsbench.selectors.SPEC
    robust: false
    criterion: phi2
    graph: rbf
    gamma: null
    n_clusters: null
    search:
      graph:
      - rbf
      - class
    _changed_: true
  - _choice_: su
    _target_: fsbench.selectors.SymmetricalUncertainty
    robust: false
    n_bins: auto
    strategy: auto
    search:
      n_bins:
      - 6
      - 10
    _changed_: true
  - _choice_: synergy
    _target_: fsbench.selectors.Synergy
    robust: false
    budget: 10000000000.0
    max_rows: 1000
    max_columns: 1000
    _changed_: true
  - _choice_: sbs
    _target_: fsbench.selectors.SBS
    robust: false
    estimator: null
    cv: 5
    scoring: auto
    _changed_: true
  classifier:
  - _choice_: none
    _target_: null
  seed:
  - 0
  folds:
  - 10
  split:
  - plain
  subset:
  - _choice_: relevant
    rule: relevant
    value: 1
  - _choice_: relevant
    rule: relevant
    value: 2
  preprocess:
  - _choice_: scaled
    mode: scaled
  noise:
  - labels: 0.0
    drop_irrelevant: 0.0
