"""Each function yields the sections that the evidence supports, which may be none."""

from fsbench.report.sections import (
    advice,
    curves,
    datasets,
    leaderboard,
    options,
    paper,
    ranking,
    recovery,
    timing,
)

# The opening answer takes its sentences in this order, too.
SECTIONS = [
    leaderboard.in_the_arena,
    ranking.selectors,
    datasets.the_only_one,
    ranking.control,
    recovery.selectors,
    curves.noise,
    curves.subset_sizes,
    timing.selection_time,
    options.ablations,
    leaderboard.elsewhere,
    advice.recommended,
    ranking.tasks,
    ranking.classifiers,
    recovery.complexity,
    timing.training_time,
    advice.stability,
    datasets.each,
    paper.tables,
]
