"""Tests, estimates and the report, from a DataFrame with one row per run."""

from fsbench.analysis.advice import recommendations
from fsbench.analysis.complexity import complexity_groups, group_tests
from fsbench.analysis.costs import break_even, growth_exponents, pareto_front, time_drivers
from fsbench.analysis.effects import mean_by, task_difference
from fsbench.analysis.folds import compare_folds, corrected_t_test, fold_scores
from fsbench.analysis.matching import ALL_FEATURES, dataset_scores
from fsbench.analysis.noise import noise_curves, noise_table
from fsbench.analysis.ranking import Comparison, compare
from fsbench.analysis.rating import rate
from fsbench.analysis.runs import tidy
from fsbench.report import write_report

__all__ = [
    "ALL_FEATURES",
    "Comparison",
    "break_even",
    "compare",
    "compare_folds",
    "complexity_groups",
    "corrected_t_test",
    "dataset_scores",
    "fold_scores",
    "group_tests",
    "growth_exponents",
    "mean_by",
    "noise_curves",
    "noise_table",
    "pareto_front",
    "rate",
    "recommendations",
    "task_difference",
    "tidy",
    "time_drivers",
    "write_report",
]
