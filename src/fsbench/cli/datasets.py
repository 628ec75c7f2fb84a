"""`fsbench datasets`: list what a source yields, and export it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.datasets import Dataset, Unavailable, characteristics
from fsbench.datasets.export import export_dataset, write_csv
from fsbench.datasets.openml.factors import STUDY_EDGES, Edges, factor_code, factors_of
from fsbench.datasets.openml.sample import draw_sample
from fsbench.errors import InputError
from fsbench.evaluation.task import Task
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
    """Say how each dataset is read, list its characteristics, and export those with a ground truth.

    Parameters
    ----------
    grid : list of dict
        The command's configs.

    Returns
    -------
    int
        The exit status: 1 if a dataset could not be loaded.
    """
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
                console.print(f"{dataset.name}: {dataset.describe()}.")
                for note in dataset.notes:
                    console.print(f"{dataset.name}: {note}", style="yellow")
                if output and dataset.truth is not None:
                    # A dataset that came from a file must not be written over that file.
                    name = f"{dataset.name}-export" if "path" in dataset.settings else dataset.name
                    export_dataset(dataset, output, _stem(name, variant))
        if rows:
            table = pd.DataFrame(rows, dtype=object).dropna(axis="columns", how="all")
            print_table(table.rename(columns=HEADINGS))
            if "code" in table:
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
    if sample.loaded is None or not sample.manifest.checked:
        print_table(pd.DataFrame([member.model_dump() for member in sample.manifest.datasets]))
        console.print("These figures are the catalogue's, and the balance is an estimate.", style="dim")
    return ([] if sample.loaded is None else add_noise(sample.load(), config)), sample.manifest.edges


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
    task = Task.of(dataset)
    noisy = task.with_noise(config["noise"]["labels"], config["seed"])
    return replace(dataset, y=pd.Series(task.labels[noisy] if task.n_classes else noisy, name=dataset.y.name))


def _describe(dataset: Dataset, variant: dict, edges: Edges) -> dict:
    values = characteristics(dataset)
    counts = {key: int(value) for key, value in values.items() if key.startswith("n_")}
    settings = " ".join(f"{key}={value}" for key, value in variant.items()) or None
    code = factor_code(factors_of(dataset), edges) if dataset.task == "classification" else None
    return {
        "dataset": dataset.name,
        "settings": settings,
        "task": dataset.task,
        **dict.fromkeys(HEADINGS) | values | counts,
        "relevant": dataset.n_relevant,
        "code": code,
    }


def _stem(name: str, variant: dict) -> str:
    return re.sub(r"[^\w.=-]+", "_", "-".join([name, *(f"{key}={value}" for key, value in variant.items())]))
