"""From a config section or a Python object to an estimator, its seed and its cache key."""
