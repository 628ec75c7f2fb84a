"""What selection costs in time, and what it saves."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from fsbench.analysis.costs import (
    BREAK_EVEN_NEEDS,
    break_even,
    growth_exponents,
    quicker,
    time_drivers,
    timing_machines,
)
from fsbench.analysis.matching import ALL_FEATURES, candidates, dataset_scores, is_reference, mean_by
from fsbench.analysis.ranking import MIN_DATASETS
from fsbench.analysis.runs import CHARACTERISTICS
from fsbench.analysis.scores import MERIT, SCORE
from fsbench.report import plots, verdicts, wording
from fsbench.report.document import Block, Chart, Drawer, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import labelled, listed, number, seconds, sentences, subject

_TIME = "fs_runtime_s"
_TIME_AXIS = "Time of one selection (log scale)", wording.time_tick
_TIE = 1.25  # times within this ratio, or a quarter of a millisecond, are called a tie
_SAVINGS = {"train_time_change": "Training", "predict_time_change": "Prediction"}


def foreign_marks(runs: pd.DataFrame) -> tuple[pd.Series, str]:
    """A dagger for each selector whose times are another machine's, and a sentence that explains it.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    tuple[Series, str]
    """
    machines = timing_machines(runs)
    imported = runs["imported"].str.lower().eq("true").groupby(runs["fs"]).any()
    foreign = imported
    if runs.loc[~runs["fs"].map(imported), "machine"].nunique(dropna=False) > 1:
        foreign = imported | ~machines.isin(machines[~imported].value_counts().index[:1])
    note = "† marks times from another machine, which are never tested against this one's."
    return foreign.map({True: "†", False: ""}).astype("str"), note if foreign.any() else ""


def selection_time(given: Evidence) -> Iterator[Section]:
    """Which selector is quickest, which is slowest, and what that buys in score.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    if (evidence := given.judged_by(_TIME)) is None:
        return
    log_times = -dataset_scores(evidence.runs, MERIT)
    shown = quicker(evidence.runs, _TIME, evidence.alpha)
    times, typical = np.exp(log_times), np.exp(log_times.mean())[shown.index]
    marks, note = foreign_marks(evidence.runs)
    real = typical[typical.index.isin(candidates(evidence.runs)["fs"])]
    machines = timing_machines(evidence.runs)[real.index].nunique()
    section = Section("Selection time", findings=[_time_finding(real, shown, machines)])

    cells = pd.DataFrame({"Time": typical.map(seconds) + marks[typical.index]})
    caption = f"Time of one selection on {evidence.where}"
    if len(times) > 1:
        cells["Longest"] = times.max().map(seconds)
        caption += ", as a geometric mean"
    if shown.any(axis=None):
        cells["Clearly quicker than"] = shown.sum(axis=1).map(f"{{}} of {len(typical) - 1}".format)
        caption += ". A gap is clear if it passes a test and is too wide for timing noise"
    if (scored := given.having(MERIT, _TIME)) and len(real) > 1 and scored.varies("fs"):
        finding, chart = _trade_off(scored, typical, shown)
        section.findings += [finding] if machines == 1 else []
        section.blocks.append(chart)
    section.blocks.append(
        Table("selection-time", sentences(f"{caption}.", note), labelled(cells, "Selector"))
    )
    if len(times) >= MIN_DATASETS:
        words = sentences("Each dot is a dataset, and the bar is the geometric mean.", note)
        names = (marks.index + marks).to_dict()
        draw = partial(
            plots.strips,
            scores=times.rename(columns=names),
            centres=typical.rename(names),
            label=_TIME_AXIS[0],
            log=_TIME_AXIS[1],
        )
        blocks = [Chart("selection-time", words, draw), *_drivers(evidence, list(typical.index))]
        section.blocks.append(Drawer("How time varies between datasets", blocks))
    yield section


def _time_finding(times: pd.Series, shown: pd.DataFrame, machines: int) -> str:
    def taking(own: pd.Series) -> str:
        return wording.span(seconds(own.min()), seconds(own.max()))

    first, last = times.index[[0, -1]]
    quicker_than = shown.loc[times.index, times.index].to_numpy()
    if first == last:
        return f"One selection with {first} takes {taking(times)}."
    if machines > 1:
        return f"One selection takes {taking(times)}, but on different machines, so none is called quickest."
    if not quicker_than.any():
        if _are_tied(times):
            return f"The selectors tie on time, at {taking(times)} for one selection."
        return f"One selection takes {taking(times)}, but no selector is clearly quicker than another."
    # An end of the order is named only if the tests set it apart from all the rest.
    cuts = [cut for cut in range(1, len(times)) if quicker_than[:cut, cut:].all()]
    ends = {"quickest": times[: cuts[0]], "slowest": times[cuts[-1] :]} if cuts else {}
    named = [
        f"{subject(list(own.index), 'is', 'tie as')} the {place} ({taking(own)})"
        for place, own in ends.items()
        if _are_tied(own)
    ]
    if len(named) == 2:
        return f"At selecting, {', and '.join(named)}."
    quick, slow = times.index[max(np.argwhere(quicker_than), key=np.ptp)]
    claim = named[0] if named else f"{quick} is clearly quicker than {slow}"
    return f"One selection takes {taking(times)}; {claim}."


def _are_tied(times: pd.Series) -> bool:
    return times.max() <= max(times.min() * _TIE, times.min() + 0.00025)


def _trade_off(evidence: Evidence, times: pd.Series, shown: pd.DataFrame) -> tuple[str, Chart]:
    assert evidence.comparison
    ranks = evidence.comparison.mean_ranks.filter(times.index).sort_values(kind="stable")
    heights, label, larger_is_better = ranks, "Mean rank (1 is best)", False
    if evidence.has_mean:
        heights, label = dataset_scores(evidence.runs, SCORE).mean(), f"Mean {evidence.metric}"
        larger_is_better = evidence.scale.larger_is_better
    best = times[verdicts.leaders(ranks)].idxmin()
    finding = f"The best-ranked, {best}, is not clearly slower than any other."
    if other := next(
        (name for name in ranks.index if shown.loc[name, best] and not is_reference(name)), None
    ):
        merits = evidence.comparison.scores.mean()
        loss = f"scores {evidence.difference(merits[other] - merits[best])}"
        if evidence.varies("metric"):
            loss = f"ranks {number(ranks[other] - ranks[best], '.1f')} places lower"
        finding = (
            f"To save time against the best-ranked, {best}, the best choice is {other}: it is "
            f"{wording.digits(times[best] / times[other])} times as quick and {loss}."
        )
    marks, note = foreign_marks(evidence.runs)
    points = (
        pd.DataFrame({"time": times, "height": heights})
        .loc[ranks.index]
        .rename(index=(marks.index + marks).to_dict())
    )
    draw = partial(
        plots.labelled_points, points=points, x=_TIME_AXIS, y_label=label, larger_is_better=larger_is_better
    )
    caption = f"Score against selection time on {evidence.where}. Up and to the left is better."
    return finding, Chart("score-against-time", sentences(caption, note), draw)


def _drivers(evidence: Evidence, order: list[str]) -> list[Block]:
    correlations = time_drivers(evidence.runs).reindex(order)
    if correlations.empty:
        return []
    cells = labelled(correlations.map(number).rename(columns=CHARACTERISTICS), "Selector")
    caption = "Spearman's correlation of selection time with each characteristic, across datasets."
    blocks: list[Block] = [Table("time-drivers", caption, cells)]
    if (fits := growth_exponents(evidence.runs, evidence.alpha)).empty:
        return blocks
    texts = fits.map(number).apply(lambda fit: "{exponent} ({low} to {high})".format(**fit), axis=1)
    cells = texts.unstack().filter(CHARACTERISTICS).rename(columns=CHARACTERISTICS).filter(order, axis=0)
    cells["R²"] = fits.groupby("fs")["r_squared"].first().map(number)
    caption = (
        f"Growth exponents of selection time, with {evidence.level} intervals: 1 is linear and 2 is "
        "quadratic. Fixed costs flatten them on small datasets."
    )
    return [*blocks, Table("growth-exponents", caption, labelled(cells, "Selector"))]


def training_time(given: Evidence) -> Iterator[Section]:
    """Whether the classifiers train quicker on the selected features.

    Parameters
    ----------
    given : Evidence

    Yields
    ------
    Section
    """
    if (evidence := given.having("train_time_s", "baseline_train_time_s", "train_time_change")) is None:
        return
    section = Section("Time saved", findings=[_training_finding(evidence)])
    over = f"the median over {evidence.where}" if evidence.datasets > 1 else f"on {evidence.where}"
    savings = {column: own.runs for column in _SAVINGS if (own := evidence.having(column))}
    if evidence.varies("subset.value"):
        panels = {
            _SAVINGS[column]: mean_by(runs, column, "classifier", "subset.value", across="median").unstack()
            for column, runs in savings.items()
        }
        x, y = wording.size_axis(evidence.rule), ("Share of time saved", wording.percent_tick)
        caption = (
            f"Time saved against all features, {over}, with the selectors averaged. Below zero is slower."
        )
        draw = partial(plots.curves, panels=panels, x=x, y=y, zero=True)
        section.blocks.append(Chart("time-saved-by-size", caption, draw))
    for column, runs in savings.items():
        cells = mean_by(runs, column, "fs", "classifier", across="median").unstack().map(number, spec=".0%")
        caption = (
            f"{_SAVINGS[column]} time saved against all features, {over}, as measured. Negative is slower."
        )
        section.blocks.append(
            Table(
                f"{_SAVINGS[column]}-time-saved",
                caption,
                labelled(cells, "Selector"),
                folded=column != "train_time_change",
            )
        )
    if timed := evidence.having(*BREAK_EVEN_NEEDS):
        cells = break_even(timed.runs).map(lambda count: "never" if np.isinf(count) else number(count, ".0f"))
        caption = (
            "Break-even: the number of fits after which the training time saved has paid for selection, "
            f"{over}. Never means that training was no faster."
        )
        section.blocks.append(Table("break-even", caption, labelled(cells, "Selector"), folded=True))
    yield section


def _training_finding(evidence: Evidence) -> str:
    outcomes: dict[str, list[str]] = {"cuts": [], "raises": [], "makes no clear difference to": []}
    for classifier, runs in candidates(evidence.runs).groupby("classifier"):
        shown = quicker(runs.assign(fs="selected"), "train_time_s", evidence.alpha)
        saved = mean_by(runs, "train_time_change", "classifier", across="median").iloc[0]
        if shown.loc["selected", ALL_FEATURES]:
            outcomes["cuts"].append(f"{classifier} by {saved:.0%}")
        else:
            slower = shown.loc[ALL_FEATURES, "selected"]
            outcomes["raises" if slower else "makes no clear difference to"].append(str(classifier))
    clauses = [
        f"{outcome} the training time of {listed(names)}" for outcome, names in outcomes.items() if names
    ]
    return f"Selection {', and '.join(clauses)}."
