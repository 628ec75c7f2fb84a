"""Pictures of a synthetic dataset's relevant features, and of a sample's coverage of the catalogue."""

from itertools import combinations, cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fsbench.datasets.dataset import Dataset
from fsbench.datasets.openml.manifest import Manifest

MAX_POINTS = 5000
MAX_FEATURES = 8
MAX_PANELS = 5
COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#7f3c8d",
    "#333333",
    "#a6761d",
    "#999999",
)
AXIS_LABELS = {"features": "features", "instances": "rows", "balance": "class balance", "classes": "classes"}


def draw_relevant_features(dataset: Dataset, relevant: list[str]) -> Figure | None:
    """Draw the rows by class in the view that best shows the rule, or a quantity against each feature.

    Parameters
    ----------
    dataset : Dataset
    relevant : list of str
        Its relevant columns.

    Returns
    -------
    matplotlib.figure.Figure or None
        None without two numeric features.
    """
    features = dataset.X[relevant].select_dtypes("number").iloc[:, :MAX_FEATURES]
    if features.shape[1] < 2:
        return None
    rows = np.sort(np.random.default_rng(0).permutation(len(features))[:MAX_POINTS])
    features, y = features.iloc[rows], dataset.y.iloc[rows]
    if dataset.task == "regression":
        return _draw_quantity(dataset.name, features.iloc[:, :MAX_PANELS], y)
    if features.isin([0, 1]).all(axis=None):
        views = [_truth_table(features)]
    elif features.shape[1] == 3:
        views = [features, *_around_the_third(features)]
    else:
        views = [features if features.shape[1] == 2 else _discriminants(features, y)]
    figure = Figure(figsize=(1.2 + 3.1 * len(views), 3.3), layout="constrained")
    for n, view in enumerate(views, 1):
        axes = figure.add_subplot(1, len(views), n, projection="3d" if view.shape[1] == 3 else None)
        _scatter(axes, view, y)
    figure.suptitle(_plain(dataset.name))
    legend = axes.get_legend_handles_labels()
    figure.legend(
        *legend, loc="outside right center", title="class", frameon=False, markerscale=2, handletextpad=0
    )
    return figure


def draw_coverage(manifest: Manifest) -> Figure:
    """Draw the eligible datasets in grey and the drawn ones in colour, with the edges of the bins.

    Parameters
    ----------
    manifest : Manifest

    Returns
    -------
    matplotlib.figure.Figure
    """
    population = pd.DataFrame(manifest.population)
    drawn = pd.DataFrame([member.model_dump() for member in manifest.datasets])
    figure = Figure(figsize=(10, 3.7), layout="constrained")
    pairs = combinations(("features", "instances", "balance"), 2)
    for axes, (across, up) in zip(figure.subplots(1, 3), pairs, strict=True):
        axes.scatter(population[across], population[up], s=7, color="0.78", linewidths=0, label="eligible")
        for n, kind in enumerate(("binary", "multiclass")):
            part = drawn[(drawn["classes"] > 2) == n]
            axes.scatter(
                part[across], part[up], s=26, color=COLOURS[n], marker="o^"[n], label=f"drawn, {kind}"
            )
        for factor, line, axis in ((across, axes.axvline, "x"), (up, axes.axhline, "y")):
            axes.set(
                **{
                    f"{axis}label": AXIS_LABELS[factor],
                    f"{axis}scale": "linear" if factor == "balance" else "log",
                }
            )
            for edge in manifest.edges.get(factor, []):
                line(edge, color="0.3", linewidth=0.8, linestyle="--")
    figure.suptitle(f"{len(drawn)} of {manifest.eligible:,} eligible datasets")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _draw_quantity(title: str, features: pd.DataFrame, y: pd.Series) -> Figure:
    figure = Figure(figsize=(0.6 + 1.9 * features.shape[1], 2.6), layout="constrained")
    panels = figure.subplots(1, features.shape[1], sharey=True)
    for axes, (name, column) in zip(panels, features.items(), strict=True):
        axes.scatter(column, y, s=6, color=COLOURS[0], linewidths=0)
        axes.set_xlabel(_plain(name))
    panels[0].set_ylabel(_plain(y.name))
    figure.suptitle(_plain(title))
    return figure


def _scatter(axes: Any, view: pd.DataFrame, y: pd.Series) -> None:
    for (label, points), colour in zip(view.groupby(y), cycle(COLOURS)):
        axes.scatter(*points.to_numpy().T, s=9, color=colour, linewidths=0, label=_plain(f" {label}"))
    axes.set(**{f"{axis}label": _plain(name) for axis, name in zip("xyz", view.columns, strict=False)})
    for set_ticks, labels in zip(
        (axes.set_xticks, axes.set_yticks), view.attrs.get("ticks", ()), strict=False
    ):
        set_ticks(range(len(labels)), labels, fontsize="small")
    if view.shape[1] == 3:
        axes.view_init(elev=14)
        axes.set_box_aspect(None, zoom=0.85)
        axes.locator_params(nbins=4)


def _around_the_third(features: pd.DataFrame) -> list[pd.DataFrame]:
    """Cylindrical coordinates, in which a ball, a cone or a spiral lies flat."""
    (_, first), (_, second), (name, third) = features.items()
    flat = {"distance from": np.hypot(first, second), "angle around": np.arctan2(second, first)}
    return [pd.DataFrame({f"{label} the {name} axis": values, name: third}) for label, values in flat.items()]


def _truth_table(bits: pd.DataFrame) -> pd.DataFrame:
    """Half of the bits along each axis, the rows of a cell scattered a little so that all show."""
    halves = (bits.iloc[:, : (bits.shape[1] + 1) // 2], bits.iloc[:, (bits.shape[1] + 1) // 2 :])
    view = pd.DataFrame({" ".join(half): half @ 2 ** np.arange(half.shape[1])[::-1] for half in halves})
    view += np.random.default_rng(0).uniform(-0.25, 0.25, view.shape)
    view.attrs["ticks"] = [[f"{n:0{half.shape[1]}b}" for n in range(2 ** half.shape[1])] for half in halves]
    return view


def _discriminants(features: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """The weighted sum of the features that best separates the classes, against the first feature."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    filled = features.fillna(features.median())
    best = LinearDiscriminantAnalysis().fit_transform(filled, pd.factorize(y)[0])[:, 0]
    return features.iloc[:, [0]].assign(**{"best weighted sum of the features": best}).iloc[:, ::-1]


def _plain(text: object) -> str:
    """Matplotlib would typeset what stands between two dollar signs."""
    return str(text).replace("$", r"\$")
