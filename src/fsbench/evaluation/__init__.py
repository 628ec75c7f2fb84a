"""The protocol: the task, folds, preprocessing, timing and metrics. Arrays in, plain records out."""

PROTOCOL_VERSION = 2  # raise it when a change to the evaluation makes stored results incomparable
