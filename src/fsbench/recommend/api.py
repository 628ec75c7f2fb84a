"""The recommender's entry points: one for a table in Python, and one for a loaded dataset."""

import sys
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from time import monotonic
from typing import Any, Literal

import numpy as np
import optuna
from omegaconf import OmegaConf

from fsbench import CONF
from fsbench.datasets import Dataset, from_frame
from fsbench.digest import digest
from fsbench.errors import Incompatible, InputError
from fsbench.evaluation import PROTOCOL_VERSION
from fsbench.evaluation.metrics import METRICS, SENSITIVE_METRIC
from fsbench.evaluation.problem import Problem
from fsbench.execution.workers import affordable_workers
from fsbench.experiment.metric import metric_name, scorers_for
from fsbench.experiment.settings import CellSettings, CommandSettings
from fsbench.methods.hashing import hash_object
from fsbench.methods.method import Group, Method, build_method
from fsbench.methods.sections import Section, builtin, named_sections
from fsbench.progress import progress_bar
from fsbench.scratch import remove_abandoned_folders

from .evaluator import Evaluator, UnfinishedError, label
from .held_out import assess, blind_scores
from .journal import open_journal
from .nesting import Nesting
from .pipeline import fit_pipeline
from .reasons import explain_columns
from .repeats import find_originals
from .result import MAY_BEAT_CHANCE, Recommendation
from .rule import SizeRule, Yardstick
from .search import Budget, Searches
from .space import Space


def recommend(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    time: Any = None,
    task: Literal["auto", "classification", "regression"] = "auto",
    keep: Any = None,
    max_loss: float | None = None,
    metric: Any = None,
    fs: Any = None,
    classifier: Any = None,
    preprocess: str = "scaled",
    folds: Any = 5,
    split: str = "auto",
    trials: int | None = None,
    timeout: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    storage: str | Path | None = None,
    progress: bool = True,
) -> Recommendation:
    """Choose the columns of a table to keep, and estimate the result on held-out rows.

    Parameters
    ----------
    X : table
        A pandas, Polars or Arrow table, an array or a sparse matrix.
    y : array-like
        Classes or numbers.
    groups, time : array-like, optional
        Each row's subject, and its time, if the folds must respect them.
    task : {"auto", "classification", "regression"}
    keep : list of str or int, optional
        Names or positions of columns that are always kept. They count towards the size and the estimate.
    max_loss : float, optional
        How much worse than all columns the subset may score. By default 0.01, 0.02 of log loss, or 1% of a
        guess's RMSE or MAE.
    metric : str or scorer, optional
        By default ROC AUC for two classes, log loss for more, and RMSE for numbers.
    fs, classifier : name, estimator, or a list or dict of them, optional
        The candidates. By default those of ``fsbench recommend``.
    preprocess : {"scaled", "binned"}
    folds : int or scikit-learn splitter
        The outer folds.
    split : {"auto", "plain"}
        "plain" gives ordinary folds even where rows are copies, share a subject or follow a date.
    trials : int, optional
        For each search. By default two for each candidate and three more, or no limit under a timeout.
    timeout : float, optional
        Seconds for the whole call.
    time_limit : float, optional
        Seconds for one fit, past which a candidate is dropped. By default 60 for code from outside fsbench
        and scikit-learn.
    seed : int
    workers : int, optional
        By default one process for each core. With 0 all runs in this process, where nothing can be stopped.
    storage : path, optional
        A folder in which to keep the trials, so that the same call resumes.
    progress : bool
        Whether to show how the table was read, and a progress bar.

    Returns
    -------
    Recommendation

    Examples
    --------
    >>> from sklearn.datasets import make_regression
    >>> X, y = make_regression(200, 12, n_informative=2, noise=5, shuffle=False, random_state=0)
    >>> result = recommend(X, y, fs="lasso", classifier="linear", trials=6, workers=0, progress=False)
    >>> sorted(result.features)
    ['0', '1']
    """
    given = {
        "metric": metric,
        "workers": workers,
        "time_limit": time_limit,
        "trials": trials,
        "timeout": timeout,
    }
    keep = [] if keep is None else np.atleast_1d(np.array(keep, dtype=object)).tolist()
    command = CommandSettings.of(given | {"max_loss": max_loss})
    protocol = {"seed": seed, "folds": folds, "split": split, "subset": {"rule": "auto"}}
    settings = CellSettings.of(protocol | {"preprocess": builtin("preprocess", preprocess)})
    problem = make_problem(from_frame(X, y, groups, time=time, task=task), settings, command)
    for note in [*problem.dataset.notes, *problem.notes]:
        warnings.warn(note, stacklevel=2)
    labels = list(map(str, getattr(X, "columns", range(problem.dataset.X.shape[1]))))
    names = [each if isinstance(each, str) or not 0 <= each < len(labels) else labels[each] for each in keep]
    selectors, classifiers = (
        named_sections(group, default_candidates(group) if chosen is None else chosen)
        for group, chosen in (("fs", fs), ("classifier", classifier))
    )
    if progress:
        print(f"{problem.dataset.describe()}. {problem.split_reason}", file=sys.stderr)
    with progress_bar("Searching", shown=progress) as show:
        command = command.model_copy(update={"keep": names})
        result = recommend_for(problem, selectors, classifiers, command, storage, progress=show)
    for line in [*result.failures, *result.notes]:
        warnings.warn(line, stacklevel=2)
    return result


def default_candidates(group: str) -> list[str]:
    """Name the methods that are tried by default.

    Parameters
    ----------
    group : {"fs", "classifier"}

    Returns
    -------
    list of str
    """
    return OmegaConf.load(CONF / "recommend.yaml").hydra.sweeper.params[group].split(",")


def make_problem(dataset: Dataset, settings: CellSettings, command: CommandSettings) -> Problem:
    """Give a dataset the outer folds and the metrics that the settings ask for.

    Parameters
    ----------
    dataset : Dataset
    settings : CellSettings
    command : CommandSettings

    Returns
    -------
    Problem
    """
    protocol = settings.preprocess.mode, settings.folds, settings.seed
    return Problem(dataset, *protocol, split=settings.split, scorers=scorers_for(command.metric))


def recommend_for(
    problem: Problem,
    selectors: Mapping[str, Section],
    classifiers: Mapping[str, Section],
    command: CommandSettings,
    storage: str | Path | None,
    *,
    progress: Callable[[float], None],
) -> Recommendation:
    """Search, estimate and explain.

    Parameters
    ----------
    problem : Problem
    selectors, classifiers : dict
        The config sections of the candidates, by name.
    command : CommandSettings
    storage : path or None
        The folder of the journals.
    progress : callable
        Takes the share of the work that is done.

    Returns
    -------
    Recommendation
    """
    start, dataset, notes = monotonic(), problem.dataset, list[str]()
    remove_abandoned_folders()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    keep = _positions(command.keep, dataset)
    originals = find_originals(dataset, keep)
    offered = sorted({*np.flatnonzero(originals == np.arange(len(originals))).tolist(), *keep})
    methods = _build("fs", selectors, problem, notes), _build("classifier", classifiers, problem, notes)
    space = Space(*methods, len(originals), offered, keep)
    space.check()
    judges = _build("classifier", named_sections("classifier", default_candidates("classifier")), problem, [])
    yardstick = Yardstick.of(_metric(command.metric, problem, space.classifiers.values()), problem)

    nesting = Nesting(problem)
    evaluator = Evaluator(problem, nesting, space, command.time_limit)
    n_workers = command.workers
    if n_workers is None:
        n_workers = min(affordable_workers(32 * dataset.X.size), len(nesting.sets))
    code = [(each.name, each.key, each.search_space) for group in methods for each in group.values()]
    key = digest(
        problem.key, code, keep, yardstick.name, _scorer_key(command), command.max_loss, PROTOCOL_VERSION
    )
    with (
        evaluator.workers(n_workers),
        open_journal(storage, key, len(nesting.searches), force=command.force) as journal,
    ):
        rule = SizeRule(yardstick, _max_loss(command.max_loss, yardstick, evaluator))
        budget = Budget(command.trials or (None if command.timeout else space.usual_trials), command.timeout)
        searches = Searches(evaluator, journal, rule, budget, start)
        searches.run(lambda share: progress(0.9 * share))
        held_out = assess(searches, judges)

        kept = held_out.final.columns if held_out.p_chance <= MAY_BEAT_CHANCE else tuple(keep)
        if len(kept) == space.n_features:  # no selector has put them in order
            kept = tuple(sorted(kept, key=lambda column: -held_out.importance.get(column, -np.inf)))
        columns = explain_columns(
            problem, nesting.sets[nesting.whole].train, held_out, kept, keep, originals, rule.max_loss
        )
        classifier = space.classifiers[held_out.final.choice.candidate.classifier]
        model = fit_pipeline(problem, kept, classifier.make(problem.seed))
    progress(1)

    failures: list[str] = []
    for name, dropped in evaluator.dropped.items():
        (notes if dropped.cause == "memory" else failures).append(f"{name} was dropped. {dropped.reason}")
    tried = {trial.candidate.fs for trial in held_out.final.trials}
    if space.sizes and (untried := [name for name in evaluator.usable(space.selectors) if name not in tried]):
        notes.append(
            f"The budget ran out before fs={','.join(untried)} could be tried. Raise trials or timeout."
        )
    features = [dataset.feature_names[column] for column in kept]
    return Recommendation(
        features,
        columns,
        model,
        failures,
        notes + journal.notes,
        classifier.user_modules,
        problem,
        rule,
        held_out,
    )


def _positions(keep: Sequence[Any], dataset: Dataset) -> list[int]:
    names = dataset.feature_names
    for name in map(str, keep):
        if name not in names:
            close = "".join(f" Did you mean {each!r}?" for each in get_close_matches(name, names, 1))
            why = f" It was left out as {dataset.left_out[name]}." if name in dataset.left_out else close
            raise InputError(f"keep names {name!r}, which is not one of the features.{why}")
    return [names.index(name) for name in dict.fromkeys(map(str, keep))]


def _build(
    group: Group, sections: Mapping[str, Section], problem: Problem, notes: list[str]
) -> dict[str, Method]:
    """A method that has no form for this task is skipped and named, unless it is the only one."""
    methods, skipped = {}, []
    for name, section in sections.items():
        if section["_target_"] is None:
            raise InputError("A recommendation needs a classifier to judge by, so not classifier=none.")
        try:
            method = build_method(group, name, section, problem.dataset.task)
            if group == "classifier":
                method.check_preprocessing(problem.preprocess)
            methods[name] = method
        except Incompatible as reason:
            skipped.append(str(reason))
    if not methods:
        raise InputError(" ".join(skipped) or f"A recommendation needs at least one choice for {group}.")
    notes += [f"Skipped: {reason}" for reason in skipped]
    return methods


def _metric(asked: Any, problem: Problem, classifiers: Collection[Method]) -> str:
    """By default the most sensitive one that every classifier can give."""
    task, models = problem.task, {label(method): method.make(0) for method in classifiers}
    needs = {"log_loss": ("predict_proba",)} | dict.fromkeys(
        ["roc_auc", "average_precision"], ("predict_proba", "decision_function")
    )

    def unable(metric: str) -> list[str]:
        return [
            n for n, model in models.items() if not any(hasattr(model, f) for f in needs.get(metric, ["fit"]))
        ]

    if asked is None:
        return next(m for m in [SENSITIVE_METRIC[task.name], "roc_auc", "balanced_accuracy"] if not unable(m))
    if (name := metric_name(asked)) in METRICS and name not in task.metrics:
        raise InputError(
            f"metric={name} is not for a {task.name} task. Choose from: {', '.join(task.metrics)}."
        )
    if unable(name):
        raise InputError(f"metric={name} needs {' or '.join(needs[name])}, which {unable(name)[0]} lacks.")
    return name


def _scorer_key(command: CommandSettings) -> str:
    return hash_object(scorers_for(command.metric), live=True)[0]


def _max_loss(asked: float | None, yardstick: Yardstick, evaluator: Evaluator) -> float:
    try:
        blind = blind_scores(evaluator).get(yardstick.name, np.nan)
    except UnfinishedError:
        reason = next(iter(evaluator.dropped.values())).reason
        raise InputError(f"metric={yardstick.name} cannot be computed on this table: {reason}") from None
    return (
        yardstick.default_max_loss(evaluator.problem.task, yardstick.estimate(blind).mean)
        if asked is None
        else asked
    )
