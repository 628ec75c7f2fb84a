# A representative sample of OpenML, drawn as in the filter study. See docs/openml.md.
_target_: fsbench.datasets.load_openml_sample
catalogue: null     # a saved listing; null is the live one
manifest: null      # repeated if it exists, else written; null is openml-sample-SEED-HASH.yaml
per_combination: 2
factors: [classes, features, instances, balance]
bins: 2             # for each factor but classes, which are binary or multiclass
max_features: 1000
max_rows: 10000
gaps: false         # admit datasets with missing values
categories: false   # admit datasets with category features
download: true      # false lets `fsbench datasets` draw from the catalogue alone

server: null  # null is the openml client's, https://www.openml.org/api/v1/xml unless configured otherwise
cache: null   # null is a folder inside the openml client's cache
timeout: 15   # seconds of silence before giving up
