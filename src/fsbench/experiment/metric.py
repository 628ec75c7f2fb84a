"""What the setting ``metric`` asks for."""

from typing import Any

from sklearn.metrics import get_scorer_names

from fsbench.errors import InputError
from fsbench.evaluation.metrics import DEFAULT_METRIC, METRICS
from fsbench.methods.sections import import_target


def metric_for(metric: Any, task: str) -> Any:
    """Return the metric for one task, where ``metric`` may be ``{task: metric}``.

    Parameters
    ----------
    metric : str, scorer, dict or None
    task : {"binary", "multiclass", "regression"}

    Returns
    -------
    str, scorer, dict or None
    """
    is_by_task = isinstance(metric, dict) and metric.keys() <= DEFAULT_METRIC.keys()
    return metric.get(task) if is_by_task else metric


def scorers_for(metric: Any) -> dict[str, Any]:
    """Return what ``metric`` adds to the metrics that every run has.

    Parameters
    ----------
    metric : str, scorer, dict or None
        One of ours, the name of one of scikit-learn's scorers, the dotted path to a scorer, a scorer, or
        ``{name: scorer}``.

    Returns
    -------
    dict
        Scorers, by the name that they are logged under.

    Examples
    --------
    >>> scorers_for("roc_auc"), scorers_for("accuracy")
    ({}, {'accuracy': 'accuracy'})
    """
    if metric is None or (isinstance(metric, str) and metric in METRICS):
        return {}
    if isinstance(metric, dict):
        return metric
    if callable(metric):
        return {metric_name(metric): metric}
    if metric in get_scorer_names() or "." in str(metric):
        return {metric_name(metric): import_target(metric) if "." in metric else metric}
    raise InputError(
        f"There is no metric={metric}. Choose from: {', '.join(METRICS)}; or name a scikit-learn scorer."
    )


def metric_name(metric: Any) -> str:
    """Return the name under which ``metric`` is logged.

    Parameters
    ----------
    metric : str, scorer or dict

    Returns
    -------
    str
    """
    if isinstance(metric, dict):
        return next(iter(metric))
    name = metric.rpartition(".")[2] if isinstance(metric, str) else getattr(metric, "__name__", "")
    return name if name.isidentifier() else "score"


def name_for(metric: Any, task: str) -> str:
    """Return the name of the metric that judges a task: the chosen one if it applies, or else the default.

    Parameters
    ----------
    metric : str, scorer, dict or None
    task : {"binary", "multiclass", "regression"}

    Returns
    -------
    str

    Examples
    --------
    >>> name_for("roc_auc", "binary"), name_for("roc_auc", "regression")
    ('roc_auc', 'r2')
    """
    chosen = metric_for(metric, task)
    name = DEFAULT_METRIC[task] if chosen is None else metric_name(chosen)
    return DEFAULT_METRIC[task] if name in METRICS and task not in METRICS[name].tasks else name
