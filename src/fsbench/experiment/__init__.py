"""The core under the command line and ``fsbench.benchmark``: settings → cells → records."""
