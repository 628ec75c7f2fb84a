"""What the outer folds say about the searches' choices: scores, chance and the importance of columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from fsbench.evaluation.metrics import stability
from fsbench.methods.method import Method

from .evaluator import Columns, Evaluator, UnfinishedError
from .rule import Trial, Yardstick, baseline, by_mean
from .search import Searches
from .space import KEEP_ALL

Scores = dict[str, np.ndarray]  # by metric, the value in each outer fold
N_SHUFFLES = 40
MAX_MEASURED_COLUMNS = 100
CURVE_POINTS = 3
# No guess beats the blind one in these. In others, such as macro F1, a random guess does.
BLIND_IS_BEST = ("log_loss", "rmse", "mae", "r2", "roc_auc", "balanced_accuracy", "mcc")
CLEARLY = 0.005  # a p-value that needs no second test


class Searched(NamedTuple):
    """One search.

    Attributes
    ----------
    trials : list of Trial
    choice : Trial
    columns : tuple of int
        What the choice selects on all the search's rows, best first.
    """

    trials: list[Trial]
    choice: Trial
    columns: Columns


class HeldOut(NamedTuple):
    """The evidence from rows that a search never saw.

    Attributes
    ----------
    outer : list of Searched
    final : Searched
    selected, everything : dict
        By metric, each outer fold's score of its own search's choice, and of all columns.
    others : dict
        By name, the same with all columns for the default classifiers that no search tried.
    untried : list of str
        The default classifiers for which the time or the memory did not suffice.
    chance : float
        The score of a guess.
    p_chance : float
        The smallest one-sided p-value of these against chance.
    importance : dict
        By column, how much worse the score gets when it is shuffled.
    stability : float or None
        Nogueira's index of the final choice over the outer folds.
    curve : list of Trial
        The leading selector and classifier at several sizes, within the search on all rows.
    """

    outer: list[Searched]
    final: Searched
    selected: Scores
    everything: Scores
    others: dict[str, Scores]
    untried: list[str]
    chance: float
    p_chance: float
    importance: dict[int, float]
    stability: float | None
    curve: list[Trial]


def assess(searches: Searches, judges: Mapping[str, Method]) -> HeldOut:
    """Score each search's choice on the rows that it never saw.

    Parameters
    ----------
    searches : Searches
        After they have run.
    judges : dict of Method
        The default classifiers. Those that no search tried are tried on all columns.

    Returns
    -------
    HeldOut
    """
    while True:  # a method that fails only now is dropped like any other, and the choices are made anew
        searches.ensure_baseline()
        n_dropped = len(searches.evaluator.dropped)
        with suppress(UnfinishedError):
            held_out = _assess(searches, judges)
            if len(searches.evaluator.dropped) == n_dropped:
                return held_out


def blind_scores(evaluator: Evaluator) -> Scores:
    """Score a guess that sees no column: the class shares of the training rows, or their mean.

    Parameters
    ----------
    evaluator : Evaluator

    Returns
    -------
    dict
        By metric, the value in each outer fold.
    """
    anyone = next(iter(evaluator.space.classifiers.values()))
    return _scores(evaluator, [(index, anyone, ()) for index in evaluator.nesting.outer_in_full])[0]


def _assess(searches: Searches, judges: Mapping[str, Method]) -> HeldOut:
    evaluator, yardstick = searches.evaluator, searches.rule.yardstick
    nesting, classifiers = evaluator.nesting, evaluator.space.classifiers
    trials = [searches.trials(search) for search in range(len(nesting.searches))]
    choices = [searches.rule.choose(each) for each in trials]
    wanted = zip([*nesting.outer, nesting.whole], (choice.candidate for choice in choices), strict=True)
    *outer, final = map(Searched, trials, choices, evaluator.columns(list(wanted)))

    everything = tuple(range(evaluator.space.n_features))
    folds = list(zip(nesting.outer_in_full, outer, strict=True))
    models = [
        [(index, classifiers[each.choice.candidate.classifier], each.columns) for index, each in folds],
        [
            (index, classifiers[baseline(each.trials).candidate.classifier], everything)
            for index, each in folds
        ],
    ]
    selected, whole = (_scores(evaluator, model)[0] for model in models)

    # All below is left out once the time is up.
    others, untried = {}, set(judges) - {trial.candidate.classifier for trial in final.trials}
    for name in [name for name in evaluator.usable(judges) if name in untried]:
        with evaluator.until(searches.end):
            model = [(index, judges[name], everything) for index, _ in folds]
            others[name] = _scores(evaluator, model)[0]
            models.append(model)
    chance, p_chance = _against_chance(evaluator, yardstick, models)
    subsets = evaluator.columns([(index, final.choice.candidate) for index in nesting.outer])
    if evaluator.problem.folds.trains is None:  # each fold has seen most of the rows
        final = final._replace(columns=_most_typical([final.columns, *subsets]))
    importance, curve = {}, _tried_sizes(final)
    with evaluator.until(searches.end):
        importance = _importance(evaluator, yardstick, final, subsets, curve)
        curve = _smaller_sizes(searches, curve) + curve
    figures = chance, p_chance, importance, stability(subsets, len(everything))
    return HeldOut(outer, final, selected, whole, others, sorted(untried - set(others)), *figures, curve)


def _most_typical(lists: list[Columns]) -> Columns:
    """The scores vouch for the folds' lists. That from all rows is the closest, unless it is a fluke."""
    counts = Counter(column for columns in lists for column in columns)
    return max(lists, key=lambda columns: sum(counts[column] for column in columns))


def _tried_sizes(final: Searched) -> list[Trial]:
    subsets = [trial for trial in final.trials if trial.candidate.fs != KEEP_ALL]
    leader = final.choice if final.choice in subsets else max(subsets, key=by_mean, default=final.choice)
    return sorted((t for t in subsets if t.settings == leader.settings), key=lambda t: t.candidate.size)


def _smaller_sizes(searches: Searches, curve: list[Trial]) -> list[Trial]:
    """The search has no reason to try the smallest sizes, which show best what the columns are worth."""
    space = searches.evaluator.space
    if not (curve and space.selectors[curve[0].candidate.fs].is_nested):
        return []
    smaller = space.sizes[: space.sizes.index(curve[0].candidate.size)]
    return [
        searches.score({-1: (curve[0].candidate._replace(size=size), curve[0].params)})[-1]
        for size in smaller[:: len(smaller) // CURVE_POINTS + 1]
    ]


def _scores(evaluator: Evaluator, model: list[tuple], shuffled: Sequence[Columns] = ()) -> list[Scores]:
    """The scores of a model that is given fold by fold: as it is, and then for each shuffle."""
    by_fold = evaluator.fits(model, shuffled)
    return [evaluator.problem.scoring.combine(fits) for fits in zip(*by_fold, strict=True)]


def _against_chance(
    evaluator: Evaluator, yardstick: Yardstick, models: list[list[tuple]]
) -> tuple[float, float]:
    """The level of chance, and the smallest p-value of the models against it."""
    name, sign, problem = yardstick.name, yardstick.sign, evaluator.problem
    every_column = [tuple(range(evaluator.space.n_features))] * N_SHUFFLES

    def values(model: list[tuple], shuffled: Sequence[Columns] = ()) -> np.ndarray:
        undefined = np.full(len(model), np.nan)
        return sign * np.array([each.get(name, undefined) for each in _scores(evaluator, model, shuffled)])

    guess = sign * blind_scores(evaluator).get(name, np.nan)
    if name == "roc_auc":  # pooled over folds, blind guesses would be ranked by their folds' class shares
        guess = np.full(problem.n_folds, 0.5)
    if name not in BLIND_IS_BEST:
        guess = max(guess, values(models[0], every_column)[1:].mean(axis=0), key=np.nanmean)
    leads = [yardstick.estimate(values(model)[0] - guess) for model in models]
    p_value = min(lead.p_value / 2 if lead.mean > 0 else 1.0 for lead in leads)
    if problem.split == "plain" and p_value > CLEARLY:
        # Five folds say little about their own spread. Where rows are independent, shuffles show it better.
        p_value = 1.0
        for model in (model for model, lead in zip(models, leads, strict=True) if lead.mean > 0):
            own, *null = np.nanmean(values(model, every_column), axis=1)
            # Each row is tested and also trained on, which doubles the variance.
            z = (own - np.mean(null)) / max(np.std(null, ddof=1) * 2**0.5, 1e-12)
            p_value = min(p_value, len(models) * student.sf(z, N_SHUFFLES - 1))  # each had its chance
    return float(sign * np.nanmean(guess)), float(p_value)


def _importance(
    evaluator: Evaluator, yardstick: Yardstick, final: Searched, subsets: list[Columns], curve: list[Trial]
) -> dict[int, float]:
    """A column counts as 0 in an outer fold in which the final selector and size do not pick it."""
    candidate, outer, ranked = final.choice.candidate, evaluator.nesting.outer, final.columns
    if candidate.fs == KEEP_ALL and curve:  # measure the likeliest columns, rather than the first
        ranked = tuple(dict.fromkeys(evaluator.columns([(outer[0], curve[-1].candidate)])[0] + ranked))
    classifier, measured = evaluator.space.classifiers[candidate.classifier], ranked[:MAX_MEASURED_COLUMNS]
    model = [(index, classifier, subset) for index, subset in zip(outer, subsets, strict=True)]
    own, *shuffled = (
        yardstick.sign * np.nanmean(each.get(yardstick.name, np.nan))
        for each in _scores(evaluator, model, [(column,) for column in measured])
    )
    return {column: float(own - score) for column, score in zip(measured, shuffled, strict=True)}
