"""The tables of a paper's experiments section."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from fsbench.analysis.folds import by_fold
from fsbench.analysis.matching import baseline_runs, is_reference
from fsbench.analysis.ranking import rank_rows
from fsbench.analysis.runs import CHARACTERISTICS, finished
from fsbench.analysis.scores import MERIT, SCORE, scale_of
from fsbench.report import verdicts, wording
from fsbench.report.document import Block, Section, Table
from fsbench.report.evidence import Evidence
from fsbench.report.wording import capitalised, labelled, number

_COUNTS = ["n_instances", "n_features", "n_classes"]
_HEADERS = CHARACTERISTICS | {"class_balance": "Balance", "mean_feature_correlation": "Correlation"}


def tables(evidence: Evidence) -> Iterator[Section]:
    """The datasets' characteristics, and their scores for each classifier and subset size.

    Parameters
    ----------
    evidence : Evidence

    Yields
    ------
    Section
    """
    blocks: list[Block] = list(_characteristics(evidence))
    runs = finished(evidence.attempted, MERIT)
    runs = runs[runs["fs"].isin(evidence.order) & runs["dataset"].isin(evidence.runs["dataset"])]
    for (key, classifier, size), own in runs.groupby(["classifier_key", "classifier", "subset.value"]):
        same = evidence.on(own)
        has_model = key not in ("none", "the classifier")
        what = capitalised(same.metric) + (f" of {classifier}" if has_model else "")
        what += f" with {wording.size_in_words(same.rule, size)}" if size or same.rule == "auto" else ""
        name = (f"scores-{key}" if has_model else "scores") + (
            "-auto" if same.rule == "auto" else f"-{size:g}"
        )
        blocks.append(score_table(same, own, name, what, deviations=True))
    if blocks:
        text = "Like every table here, these are in tables/ as LaTeX. The figures are in figures/."
        yield Section("Tables for a paper", [text, *blocks])


def score_table(
    evidence: Evidence, runs: pd.DataFrame, name: str, what: str, deviations: bool = False
) -> Table:
    """Datasets × selectors, with the best of each row in bold and the mean ranks below.

    Parameters
    ----------
    evidence : Evidence
    runs : DataFrame
        Tidy runs.
    name : str
        The stem of its file.
    what : str
        The start of the caption.
    deviations : bool
        Whether to add the deviation over folds and seeds.

    Returns
    -------
    Table
    """
    rows = runs.drop_duplicates("dataset").set_index("dataset").sort_index(key=_alphabetical)
    runs = pd.concat([runs, baseline_runs(runs, SCORE, MERIT)])
    methods = sorted(
        set(runs["fs"]), key=lambda name: (name == evidence.control, not is_reference(name), name.casefold())
    )

    def table(values: pd.Series) -> pd.DataFrame:
        return values.unstack().reindex(rows.index, columns=methods)

    means, merits = (table(runs.groupby(["dataset", "fs"])[column].mean()) for column in (SCORE, MERIT))
    means = means.mask(rows["by_ratio"], np.sign(means) * np.exp(-merits.clip(lower=-700)), axis=0)
    spreads = (
        table(by_fold(runs, SCORE, "dataset", "fs").groupby(["dataset", "fs"]).std())
        if deviations
        else means * np.nan
    )
    sizes = means.abs().max(axis=1).where(rows["by_ratio"], 1).to_numpy()[:, None]
    texts, deviation_texts = (np.vectorize(wording.score)(values, sizes) for values in (means, spreads))
    body = pd.DataFrame(np.vectorize(wording.with_deviation)(texts, deviation_texts), rows.index, methods)
    bold = (texts == texts[range(len(texts)), np.nanargmax(merits, axis=1)][:, None]) & (len(methods) > 1)

    if spreads.notna().any(axis=None):
        varying = {"folds": verdicts.has_folds(evidence), "seeds": evidence.varies("seed")}
        what += f": mean ± standard deviation over {wording.listed(key for key in varying if varying[key])}"
    caption = f"{what}. The best in each row is bold." if len(methods) > 1 else f"{what}."
    complete = merits.dropna().groupby(rows["block"]).mean()
    if has_ranks := min(complete.shape) > 1:
        ranks = rank_rows(complete).mean().round(2)
        body = pd.concat([body, ranks.map(number).to_frame("Mean rank").T])
        bold = np.vstack([bold, ranks == ranks.min()])
        if merits.isna().any(axis=None):
            caption += " Mean ranks leave out the rows with a missing run."
    cells = labelled(body, "Dataset")
    if evidence.varies("metric"):
        labels = [capitalised(scale_of(runs, metric).label) for metric in rows["metric"]]
        cells.insert(1, "Metric", [*labels, ""] if has_ranks else labels, allow_duplicates=True)
    text_columns = cells.shape[1] - len(methods)
    bold = np.pad(bold, [(0, 0), (text_columns, 0)])
    return Table(name, caption, cells, text_columns, folded=True, bold=bold, has_summary=has_ranks)


def _alphabetical(names: pd.Index) -> pd.Index:
    return names.map(wording.alphabetical)


def _characteristics(evidence: Evidence) -> Iterator[Table]:
    datasets = evidence.runs.groupby("dataset")
    values = (
        datasets[[*_COUNTS, "class_balance", "mean_feature_correlation"]].mean().dropna(axis=1, how="all")
    )
    if values.empty:
        return
    words = datasets[["task", "split"]].first()
    words = words.loc[:, words.nunique() > 1].rename(columns=capitalised)
    numbers = {
        _HEADERS[name]: column.map(partial(number, spec=",.0f" if name in _COUNTS else ".2f"))
        for name, column in values.items()
    }
    meanings = {
        "class_balance": "Balance is the entropy of the classes over its maximum.",
        "mean_feature_correlation": "Correlation is the mean absolute correlation between features.",
    }
    caption = wording.sentences("The datasets.", *(text for name, text in meanings.items() if name in values))
    cells = labelled(words.assign(**numbers).sort_index(key=_alphabetical), "Dataset")
    yield Table("datasets", caption, cells, 1 + words.shape[1], folded=len(cells) > 12)
