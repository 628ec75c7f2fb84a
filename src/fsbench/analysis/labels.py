"""Names that keep different things apart, and blocks that keep the same data together."""

from pathlib import PurePath

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

NOISES = {"noise.labels": "label noise", "noise.drop_irrelevant": "irrelevant features dropped"}
SUBSET_RULES = {
    "power": "subset size as a power of the feature count",
    "fraction": "subset size as a share of the features",
    "count": "subset size as a count",
    "relevant": "subset size as a multiple of the relevant features",
}


def as_text(value: object) -> str:
    """Reading a CSV back turns "5" into 5.0; both give "5"."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def variant_names(runs: pd.DataFrame, axis: str) -> pd.Series:
    """Each run's `axis`, followed by whichever of its options differ between runs of that name."""
    columns = [column for column in runs if str(column).startswith(f"{axis}.")]
    options = runs[columns].rename(columns=lambda column: column.removeprefix(f"{axis}."))
    for option in options:
        if option.endswith(("seed", "random_state")):  # the run's own seed, handed on, is no new method
            own = pd.to_numeric(options[option], errors="coerce") == runs["seed"]
            options[option] = options[option].mask(own)
    names = runs[axis].copy()
    for name, same_name in options.groupby(runs[axis]):
        differing = _telling_options(same_name)
        if not differing.empty:
            names.loc[differing.index] = [_with_options(name, row) for row in differing.to_dict("records")]
    return names


def _telling_options(options: pd.DataFrame) -> pd.DataFrame:
    """The options that take several values, and as few as needed of those that only some runs have."""
    options = options.loc[:, options.nunique(dropna=False) > 1].sort_index(axis=1)
    if "path" in options:
        ends = options["path"].map(lambda path: "/".join(PurePath(path).parts[-2:]), na_action="ignore")
        if ends.nunique() == options["path"].nunique():
            options["path"] = ends

    def variants(columns: list[str]) -> int:
        return len(options[columns].drop_duplicates()) if columns else 1

    telling = [column for column in options.columns if options[column].nunique() > 1]
    for column in sorted(options.columns.difference(telling), key=lambda column: column != "path"):
        if variants([*telling, column]) > variants(telling):
            telling.append(column)
    return options[telling]


def _with_options(name: object, options: dict) -> str:
    given = ", ".join(f"{key}={as_text(value)}" for key, value in options.items() if pd.notna(value))
    return f"{name} ({given})" if given else str(name)


def version_names(runs: pd.DataFrame) -> pd.Series:
    """Dataset names, with the start of the fingerprint where the content changed between runs."""
    versions = runs.groupby(["dataset", "seed", *NOISES])["fingerprint"].transform("nunique")
    edited = (versions > 1).groupby(runs["dataset"]).transform("any")
    return runs["dataset"].mask(edited, runs["dataset"] + " (data " + runs["fingerprint"].str[:6] + ")")


def block_names(runs: pd.DataFrame) -> pd.Series:
    """One name for all datasets that share content, since they are not independent evidence."""
    same_data = DisjointSet(runs["dataset"].unique())
    for first, *others in runs.groupby("fingerprint")["dataset"].unique():
        for other in others:
            same_data.merge(first, other)
    return runs["dataset"].map({name: min(names) for names in same_data.subsets() for name in names})


def protocol_names(runs: pd.DataFrame) -> pd.Series:
    """Preprocessing, folds and subset rule in words."""
    folds = runs["folds"].map("{:g} folds".format, na_action="ignore").astype("str")
    words = zip(
        runs["preprocess"].add(" preprocessing").mask(runs["preprocess"] == ""),
        folds.mask(runs["classifier"] == "none", "no classifier"),
        runs["subset"].replace(SUBSET_RULES),
        strict=True,
    )
    return pd.Series([", ".join(w for w in row if isinstance(w, str) and w) for row in words], runs.index)


def setting_names(runs: pd.DataFrame) -> pd.Series:
    """The protocol and the noise levels in words. Runs of different settings are never averaged."""
    names = runs["protocol"]
    for column, noise in NOISES.items():
        level = (runs[column] * 100).map("{:g}".format)
        names = names.mask(runs[column] > 0, names + ", " + level + f"% {noise}")
    return names.str.removeprefix(", ")
