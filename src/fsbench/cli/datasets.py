"""`fsbench datasets`: list what a source yields, and export it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.datasets import Dataset, Unavailable, characteristics, shift_labels
from fsbench.datasets.export import ground_truth, write_csv
from fsbench.datasets.openml.factors import STUDY_EDGES, Edges, factor_code, factors_of
from fsbench.datasets.openml.sample import draw_sample
from fsbench.errors import InputError
from fsbench.experiment.sources import add_noise, load_datasets

from .console import console, print_table

HEADINGS = {
    "n_instances": "rows",
    "n_features": "features",
    "n_classes": "classes",
    "dimensionality": "m/n",
    "class_balance": "balance",
    "class_entropy": "entropy",
    "mean_feature_correlation": "mean |r|",
}


def list_datasets(grid: list[dict]) -> int:
    configs = list({repr([c["dataset"], c["seed"], c["noise"]]): c for c in grid}.values())
    output = Path(configs[0]["output"]).expanduser().resolve() if configs[0]["output"] else None
    rows: list[dict] = []
    complete = True
    try:
        for config, variant in zip(configs, _variants(configs), strict=True):
            loaded, edges = _load(config, variant, output)
            for each in loaded:
                if isinstance(each, Unavailable):
                    console.print(f"SKIPPED {each.name}: {each.reason}", style="red")
                    complete = False
                    continue
                dataset = _with_label_noise(each, config)
                rows.append(_describe(dataset, variant, edges))
                for note in dataset.notes:
                    console.print(f"{dataset.name}: {note}", style="yellow")
                if output and dataset.truth is not None:
                    _export(dataset, variant, output)
        if rows:
            table = pd.DataFrame(rows, dtype=object).dropna(axis="columns", how="all")
            print_table(table.rename(columns=HEADINGS))
            console.print(f"The code's digits are the bins of {', '.join(edges)}.", style="dim")
            if output:
                write_csv(table.infer_objects(), output / "about" / "datasets.csv")
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename}: {error.strerror}. Set output to another folder."
        ) from None
    if output:
        console.print(f"Wrote {output}")
    return 0 if complete else 1


def _load(config: dict, variant: dict, output: Path | None) -> tuple[list[Dataset | Unavailable], Edges]:
    options = dict(config["dataset"])
    if not options.pop("_target_").endswith(".load_openml_sample"):
        return load_datasets(config), STUDY_EDGES

    sample = draw_sample(seed=config["seed"], **options)
    for note in sample.notes:
        console.print(note)
    if output:
        from fsbench.datasets.pictures import draw_coverage

        stem = _stem("openml_sample", variant)
        sample.manifest.write(output / f"{stem}-manifest.yaml")
        draw_coverage(sample.manifest).savefig(output / f"{stem}-coverage.png", dpi=110)
    if sample.shelf is None or not sample.manifest.checked:
        print_table(pd.DataFrame([member.model_dump() for member in sample.manifest.datasets]))
        console.print("These figures are the catalogue's, and the balance is an estimate.", style="dim")
    return ([] if sample.shelf is None else add_noise(sample.load(), config)), sample.manifest.edges


def _variants(configs: list[dict]) -> list[dict[str, Any]]:
    """For each config, the settings in which it differs from the others of its source."""
    settings = [{**c["dataset"], "seed": c["seed"], **c["noise"]} for c in configs]
    return [
        {
            key: value
            for key, value in own.items()
            if any(other["_target_"] == own["_target_"] and other.get(key) != value for other in settings)
        }
        for own in settings
    ]


def _with_label_noise(dataset: Dataset, config: dict) -> Dataset:
    codes, classes = pd.factorize(dataset.y, sort=True)
    shifted = shift_labels(codes, config["noise"]["labels"], config["seed"])
    return replace(dataset, y=pd.Series(classes[shifted], name=dataset.y.name))


def _describe(dataset: Dataset, variant: dict, edges: Edges) -> dict:
    values = characteristics(dataset)
    measures = {key: int(values[key]) if key.startswith("n_") else values.get(key) for key in HEADINGS}
    settings = " ".join(f"{key}={value}" for key, value in variant.items()) or None
    code = factor_code(factors_of(dataset), edges)
    return {
        "dataset": dataset.name,
        "settings": settings,
        **measures,
        "relevant": dataset.n_relevant,
        "code": code,
    }


def _export(dataset: Dataset, variant: dict, output: Path) -> None:
    from fsbench.datasets.pictures import draw_relevant_features

    # A dataset that came from a file must not be written over that file.
    stem = _stem(dataset.name + "-export" * ("path" in dataset.settings), variant)
    write_csv(pd.concat([dataset.X, dataset.y], axis="columns"), output / f"{stem}.csv")
    write_csv(ground_truth(dataset), output / "about" / f"{stem}-truth.csv")
    if figure := draw_relevant_features(dataset):
        figure.savefig(output / f"{stem}.png", dpi=110)


def _stem(name: str, variant: dict) -> str:
    return re.sub(r"[^\w.=-]+", "_", "-".join([name, *(f"{key}={value}" for key, value in variant.items())]))
