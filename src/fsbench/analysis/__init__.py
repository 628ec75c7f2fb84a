"""Tests and estimates, from a DataFrame with one row per run."""

from fsbench.analysis.advice import recommendations
from fsbench.analysis.complexity import complexity_groups, group_tests
from fsbench.analysis.costs import break_even, growth_exponents, pareto_front, quicker, time_drivers
from fsbench.analysis.effects import noise_curves, noise_table, task_difference
from fsbench.analysis.folds import column_frequency, compare_folds, corrected_t_test, fold_scores
from fsbench.analysis.matching import ALL_FEATURES, dataset_scores, mean_by
from fsbench.analysis.ranking import Comparison, compare
from fsbench.analysis.rating import leaderboard, rate
from fsbench.analysis.runs import tidy
from fsbench.report import write_report

__all__ = [
    "ALL_FEATURES",
    "Comparison",
    "break_even",
    "column_frequency",
    "compare",
    "compare_folds",
    "complexity_groups",
    "corrected_t_test",
    "dataset_scores",
    "fold_scores",
    "group_tests",
    "growth_exponents",
    "leaderboard",
    "mean_by",
    "noise_curves",
    "noise_table",
    "pareto_front",
    "quicker",
    "rate",
    "recommendations",
    "task_difference",
    "tidy",
    "time_drivers",
    "write_report",
]
