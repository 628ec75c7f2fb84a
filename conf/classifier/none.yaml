# Fit the selector once on all rows, and score no classifier
_target_: null
