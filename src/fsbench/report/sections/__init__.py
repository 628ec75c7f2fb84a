"""Each function makes one section from the evidence, or None if the runs do not support it."""

from fsbench.report.sections import accuracy, advice, effects, one_dataset, recovery, timing

SECTIONS = [
    accuracy.selectors,
    one_dataset.section,
    recovery.selectors,
    recovery.complexity,
    effects.tasks,
    effects.subset_sizes,
    accuracy.classifiers,
    advice.recommended,
    timing.selection_time,
    timing.training_time,
    advice.trade_off,
    advice.stability,
]
