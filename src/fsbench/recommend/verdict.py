"""What may honestly be said about a recommendation."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .rule import baseline
from .space import KEEP_ALL, KEEP_NONE

if TYPE_CHECKING:
    from .result import Recommendation

MAX_CHANGING = 0.3  # the share of a list that two folds may differ in
FAR_WEAKER = 3  # times max_loss


def verdict(result: "Recommendation") -> list[str]:
    """Put a recommendation into sentences, with what calls it into doubt first.

    Parameters
    ----------
    result : Recommendation

    Returns
    -------
    list of str
    """
    label, chance = result.rule.yardstick.label, number(result.chance_score)
    low, high = map(number, result.score_interval)
    estimate = (
        f"On rows that the search never saw, {label} is {number(result.score)} "
        f"(95% interval {low} to {high}), against {number(result.baseline_score)} with all columns."
    )
    if result.fs == KEEP_NONE:
        besides = " beyond those in keep" if result.features else ""
        finding = f"Nothing beats chance ({label} {chance}) on this table"
        doubt = "It is too uncertain to tell whether anything beats chance"
        if result.held_out.untried:
            finding = f"{doubt}: {' and '.join(result.held_out.untried)} could not be tried"
        elif (
            min(result.rule.yardstick.sign * (end - result.chance_score) for end in result.score_interval) > 0
        ):
            finding = f"{doubt} on so few rows"
        return [
            *result.problem.notes,
            f"{finding}, so no column is recommended{besides}.",
            estimate,
            "A weak signal may still show with more rows.",
        ]
    doubt = f"It is too uncertain to tell whether these columns beat chance ({label} {chance})."
    leaks = result.problem.notes
    if set(result.problem.leaks) & set(result.features):
        leaks[-1] += " The list and the scores below rest on it."
    return [
        *leaks,
        *([] if result.beats_chance else [doubt]),
        _advice(result),
        estimate,
        *([] if result.fs == KEEP_ALL else [_loss(result)]),
        *_cautions(result),
    ]


def number(value: float) -> str:
    """Write a score with three decimals, or with as many as its size calls for.

    Parameters
    ----------
    value : float

    Returns
    -------
    str
    """
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value + 0.0:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"


def _advice(result: "Recommendation") -> str:
    rule, trials, total = result.rule, result.final.trials, len(result.names)
    allowed = f"max_loss={result.max_loss:g}"
    if result.fs == KEEP_ALL:
        losses = [rule.loss(trial, baseline(trials)) for trial in trials if trial.candidate.fs != KEEP_ALL]
        if not losses:
            why = "no smaller subset was tried"
        elif all(loss.low > result.max_loss for loss in losses):
            why = f"every smaller subset that was tried loses more than {allowed}"
        else:
            why = f"it is too uncertain to tell whether a smaller subset stays within {allowed}"
        return f"Keep all {total:,} columns for the {result.classifier} model: {why}."
    options = ", ".join(f"{name}={value}" for name, value in result.choice.candidate.options)
    padded = (
        "" if rule.shown(trials) else " That is more than seem needed, since the rows are too few to show it."
    )
    return (
        f"Keep {result.n_features:,} of {total:,} columns for the {result.classifier} model, "
        f"chosen by {result.fs}{f' ({options})' if options else ''}.{padded}"
    )


def _loss(result: "Recommendation") -> str:
    loss, allowed = result.loss, f"max_loss={result.max_loss:g}"
    if loss.high < 0:
        return f"Selection helps: it gains at least {number(-loss.high)}, with 95% confidence."
    # Folds that kept every column lose nothing, and so say nothing about a subset.
    is_tested = sum(fold.choice.candidate.fs != KEEP_ALL for fold in result.outer) > len(result.outer) / 2
    if not (is_tested and np.isfinite(loss.high)):
        return (
            f"It is too uncertain to tell whether the loss stays within {allowed}. For certainty, keep all."
        )
    if loss.high <= result.max_loss:
        return f"The loss is within {allowed}: at most {number(loss.high)}, with 95% confidence."
    if loss.low > result.max_loss:
        return f"Selection costs more than {allowed}: at least {number(loss.low)}. If that matters, keep all."
    return (
        f"It is too uncertain to tell whether the loss stays within {allowed}: it may be up to "
        f"{number(loss.high)}. A lower max_loss keeps more columns."
    )


def _cautions(result: "Recommendation") -> Iterator[str]:
    if result.stability is not None:
        changing = (1 - result.stability) * (1 - result.n_features / len(result.names))
        if changing > MAX_CHANGING:
            yield (
                f"The list is unstable: about {changing:.0%} of it changes from one fold to the next, so do "
                "not read it as the causes of the target."
            )
    yardstick, own = result.rule.yardstick, result.held_out.selected.get(result.metric, np.nan)
    others = {name: scores.get(result.metric, np.nan) for name, scores in result.held_out.others.items()}
    leads = {
        name: yardstick.estimate(yardstick.sign * (scores - own), 0.9) for name, scores in others.items()
    }
    far = [name for name, lead in leads.items() if lead.low > 0 and lead.mean > FAR_WEAKER * result.max_loss]
    if best := max(far, key=lambda name: leads[name].mean, default=None):
        score = number(yardstick.estimate(others[best]).mean)
        yield (
            f"{result.classifier} is far weaker here than {best}, which scores {score} with all columns. "
            f"Columns that only {best} can use may be missing: try classifier={best}."
        )
