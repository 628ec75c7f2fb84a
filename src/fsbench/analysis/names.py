"""Names that keep different things apart, and blocks that keep the same data together."""

from collections.abc import Hashable, Iterable
from pathlib import PurePath

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

NOISES = {"noise.labels": "label noise", "noise.drop_irrelevant": "irrelevant features dropped"}
SUBSET_RULES = {
    "power": "subset size as a power of the feature count",
    "fraction": "subset size as a share of the features",
    "count": "subset size as a count",
    "relevant": "subset size as a multiple of the relevant features",
    "auto": "subset size chosen by the selector",
    "arena": "the arena's subset sizes",
}
PLAIN_SPLIT = "plain"


def as_text(value: object) -> str:
    """Reading a CSV back turns "5" into 5.0; both give "5".

    Parameters
    ----------
    value : object

    Returns
    -------
    str
    """
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def options_of(runs: pd.DataFrame, axis: str) -> pd.DataFrame:
    """The options of each run's `axis`, as text. The target and the run's own seed are not options.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    axis : str
        "dataset", "fs", "classifier" or "preprocess".

    Returns
    -------
    DataFrame
    """
    columns = [c for c in runs if str(c).startswith(f"{axis}.") and c != f"{axis}._target_"]
    options = runs[columns].map(as_text, na_action="ignore").astype("str")
    for column in columns:
        if column.endswith(("seed", "random_state")):
            handed_on = pd.to_numeric(options[column], errors="coerce") == runs["seed"]
            options[column] = options[column].mask(handed_on)
    return options.rename(columns=lambda column: column.removeprefix(f"{axis}."))


def versioned_names(runs: pd.DataFrame, axis: str) -> pd.Series:
    """Each run's method, followed by v1, v2, ... from the oldest on, where its code changed between runs.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    axis : str
        "fs" or "classifier".

    Returns
    -------
    Series
    """
    version = f"{axis}_version"
    codes = runs.sort_values(["time_ms", version]).groupby([axis, "protocol_version"])[version]
    numbers = codes.transform(lambda own: pd.factorize(own, use_na_sentinel=False)[0] + 1).astype(int)
    edited = codes.transform("nunique", dropna=False).sort_index() > 1
    return runs[axis].mask(edited, runs[axis] + " v" + numbers.astype("str"))


def variant_names(runs: pd.DataFrame, axis: str) -> pd.Series:
    """Each run's `axis`, followed by whichever of its options differ between runs of that name.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    axis : str
        "dataset", "fs", "classifier" or "preprocess".

    Returns
    -------
    Series
    """
    # A method's regression form, and each release, have options of their own; those make no variants.
    forms = [runs["task"] == "regression", runs["protocol_version"]]
    return _with_options(runs[axis], options_of(runs, axis), forms)


def _with_options(names: pd.Series, options: pd.DataFrame, forms: list[pd.Series]) -> pd.Series:
    labelled = names.copy()
    varies = options.groupby(names).nunique(dropna=False).gt(1).any(axis=1)
    for name, own in options[names.isin(varies.index[varies])].groupby(names):
        own = own.dropna(axis=1, how="all")
        telling = dict.fromkeys(option for _, same in own.groupby(forms) for option in _telling_options(same))
        if telling:
            rows = own[list(telling)].to_dict("records")
            given = [
                ", ".join(f"{key}={value}" for key, value in row.items() if pd.notna(value)) for row in rows
            ]
            labelled.loc[own.index] = [f"{name} ({text})" if text else name for text in given]
    return labelled


def _telling_options(options: pd.DataFrame) -> list[str]:
    """The options that take several values, and as few as needed of those that only some runs have."""
    options = options.loc[:, options.nunique(dropna=False) > 1].sort_index(axis=1)

    def variants(columns: list[str]) -> int:
        return len(options[columns].drop_duplicates()) if columns else 1

    telling = [column for column in options.columns if options[column].nunique() > 1]
    for column in sorted(options.columns.difference(telling), key=lambda column: column != "path"):
        if variants([*telling, column]) > variants(telling):
            telling.append(column)
    return telling


def source_ids(runs: pd.DataFrame) -> pd.Series:
    """A number for each way in which a dataset was asked for, in the order of their names.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    Series
    """
    asked = options_of(runs, "dataset").fillna("")
    return asked.groupby([runs["dataset"], *(asked[option] for option in asked)]).ngroup()


def dataset_names(runs: pd.DataFrame, sources: pd.Series) -> pd.Series:
    """One name for one content, wherever its file lay and however it was read.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    sources : Series
        From `source_ids`.

    Returns
    -------
    Series
    """
    first_source = _linked(sources, zip(sources, runs["fingerprint"], strict=True))
    first_row = first_source.map(sources.index.to_series().groupby(sources).first())
    runs = runs.loc[first_row].set_axis(runs.index)
    options = options_of(runs, "dataset")
    if "path" in options:
        ends = options["path"].map(lambda path: "/".join(PurePath(path).parts[-2:]), na_action="ignore")
        if ends.nunique() == options["path"].nunique():
            options["path"] = ends
    return _with_options(runs["dataset"], options, [runs["dataset"]])


def block_names(runs: pd.DataFrame, datasets: pd.Series) -> pd.Series:
    """One name for all `datasets` that come from the same data, since they are not independent evidence.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.
    datasets : Series
        From `dataset_names`.

    Returns
    -------
    Series
    """
    # Runs without a lineage still tell their file, or else the generator or OpenML dataset by its name.
    origins = ("file " + runs["dataset.path"]).fillna("name " + runs["dataset"])
    known = pd.DataFrame({"name": datasets, "lineage": runs["lineage"], "origin": origins}).drop_duplicates()
    links = [
        (name, key)
        for name, lineage, origin in known.itertuples(index=False)
        for key in (lineage.split() if isinstance(lineage, str) and lineage else [origin])
    ]
    blocks = _linked(datasets, links)
    plain = runs["dataset"].groupby(blocks).min()
    return blocks.map(plain.mask(plain.duplicated(keep=False), plain.index.to_series()))


def _linked(members: pd.Series, links: Iterable[tuple[Hashable, object]]) -> pd.Series:
    """Each member as the least of those that it shares a key with, directly or through others."""
    sets, holders = DisjointSet(members.unique()), {}  # type: ignore[var-annotated]
    for member, key in links:
        if pd.notna(key):
            sets.merge(member, holders.setdefault(key, member))
    return members.map({member: min(subset) for subset in sets.subsets() for member in subset})


def edited_dataset_names(runs: pd.DataFrame) -> pd.Series:
    """Dataset names, with the start of the fingerprint where the content changed between runs.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    Series
    """
    versions = runs.groupby(["dataset", "seed", "protocol_version", *NOISES])["fingerprint"].transform(
        "nunique"
    )
    edited = (versions > 1).groupby([runs["dataset"], runs["protocol_version"]]).transform("any")
    return runs["dataset"].mask(edited, runs["dataset"] + " (data " + runs["fingerprint"].str[:6] + ")")


def protocol_names(runs: pd.DataFrame) -> pd.Series:
    """Preprocessing, folds and subset rule in words, and whatever else keeps scores from being pooled.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    Series
    """
    folds = runs["folds"].mask(runs["folds"].str.isdigit(), runs["folds"] + " folds")
    version = "scores of protocol version " + runs["protocol_version"].map(as_text)
    names = _joined(
        runs["preprocess"].add(" preprocessing").where(runs["preprocess"] != "", ""),
        folds.mask(runs["classifier"] == "none", "no classifier"),
        runs["subset"].replace(SUBSET_RULES),
        version.where(version.ne(version.iloc[0]).any() & version.notna(), ""),
    )
    # Datasets may differ in their splits. Of one dataset's several, the safe one stays with the others.
    safest_first = (
        runs["split"].sort_values().sort_values(key=lambda split: split == PLAIN_SPLIT, kind="stable")
    )
    main_split = safest_first.groupby([names, runs["dataset"]]).transform("first").sort_index()
    further = runs["split"].notna() & (runs["split"] != main_split)
    return _joined(names, ("the " + runs["split"] + " split").where(further, ""))


def setting_names(runs: pd.DataFrame) -> pd.Series:
    """The protocol and the noise levels in words. Runs of different settings are never averaged.

    Parameters
    ----------
    runs : DataFrame
        Tidy runs.

    Returns
    -------
    Series
    """
    levels = [
        (runs[column] * 100).map(f"{{:g}}% {noise}".format).where(runs[column] > 0, "")
        for column, noise in NOISES.items()
    ]
    return _joined(runs["protocol"], *levels)


def _joined(*phrases: pd.Series) -> pd.Series:
    return pd.Series([", ".join(filter(None, row)) for row in zip(*phrases, strict=True)], phrases[0].index)
