"""The protocol: folds, timing and metrics. Arrays in, plain records out."""
