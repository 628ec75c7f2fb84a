"""`fsbench recommend`: the selectors and classifiers of the grid are the candidates for one table."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fsbench.datasets import Dataset
from fsbench.digest import digest
from fsbench.errors import InputError
from fsbench.experiment.settings import CellSettings, CommandSettings, Config
from fsbench.experiment.sources import load_datasets
from fsbench.methods.method import Group, build_method
from fsbench.progress import progress_bar
from fsbench.recommend import Recommendation
from fsbench.recommend.api import recommend_for
from fsbench.recommend.files import write_files
from fsbench.recommend.search import Budget, Trial
from fsbench.record import Record, Status
from fsbench.tracking.model import save_model
from fsbench.tracking.store import Store

from .console import console, say

MAX_LISTED = 30


def recommend_columns(grid: list[Config]) -> int:
    command, settings = CommandSettings(**grid[0]), CellSettings(**grid[0])
    _refuse_what_does_not_apply(grid, command, settings)
    selectors = _methods(grid, "fs")
    classifiers = _methods(grid, "classifier")
    dataset = _one_dataset(grid[0])
    say(*(f"{dataset.name}: {note}" for note in dataset.notes), style="yellow")
    output = command.output_folder()
    store = Store(command.tracking.uri, command.tracking.experiment, create=True)
    with progress_bar("Searching") as show:
        result = recommend_for(
            dataset,
            selectors,
            classifiers,
            settings.preprocess.mode,
            settings.folds,
            settings.seed,
            Budget(command.trials, command.timeout),
            command.workers,
            store.state / "searches",
            force=command.force,
            progress=show,
        )
    for failure in result.failures:
        console.print(failure, style="red")
    console.print("\n" + "\n".join(result.verdict))
    more = f", and {result.n_features - MAX_LISTED} more" if result.n_features > MAX_LISTED else ""
    console.print(f"\nColumns: {', '.join(result.features[:MAX_LISTED])}{more}")
    files = write_files(result, output)
    console.print(f"\nThe list and two figures are in {output}.")
    user_modules = [name for each in classifiers for name in each.user_modules]
    run_id = _log(store, result, dataset, grid[0], files, user_modules)
    console.print(f'The model is in {store.location}: mlflow.pyfunc.load_model("{store.model_uri(run_id)}")')
    return 1 if result.failures else 0


def _refuse_what_does_not_apply(grid: list[Config], command: CommandSettings, settings: CellSettings) -> None:
    given = {"scheduler": command.scheduler, "time_limit": command.time_limit, "dry_run": command.dry_run}
    for key, value in (given | {"noise.labels": settings.noise.labels}).items():
        if value:
            raise InputError(
                f"{key} applies to `fsbench run` only. Bound a recommendation with trials or timeout."
            )
    if settings.subset.rule != "power" or "subset.value" in _given_keys(grid):
        raise InputError(
            "subset applies to `fsbench run` only. A recommendation searches for the size itself."
        )
    if any(CellSettings(**config) != settings or config["dataset"] != grid[0]["dataset"] for config in grid):
        raise InputError(
            "A recommendation is for one table and one protocol. Only fs and classifier take lists."
        )


def _given_keys(grid: list[Config]) -> set[str]:
    return {line.lstrip("+").partition("=")[0] for line in grid[0]["overrides"]}


def _methods(grid: list[Config], group: Group) -> list[Any]:
    configs = {repr((config["choices"][group], config[group])): config for config in grid}
    methods = [
        each[group]["_target_"] and build_method(group, each["choices"][group], each[group])
        for each in configs.values()
    ]
    pinned = _given_keys(grid)
    # An option that the user has set is not searched.
    return [
        each
        and replace(
            each, search_space={k: v for k, v in each.search_space.items() if f"{group}.{k}" not in pinned}
        )
        for each in methods
    ]


def _one_dataset(config: Config) -> Dataset:
    dataset, *others = load_datasets(config)
    if others:
        raise InputError(
            f"A recommendation is for one table, and this source has {len(others) + 1}. Name one."
        )
    if not isinstance(dataset, Dataset):
        raise InputError(f"{dataset.name}: {dataset.reason}")
    return dataset


def _log(
    store: Store,
    result: Recommendation,
    dataset: Dataset,
    config: Config,
    files: list[Path],
    user_modules: list[str],
) -> str:
    """One run with the files and the model, and under it the trials of the search on all rows."""
    name = f"recommend {dataset.name}"
    summary = result.to_dict()
    metrics = {key: summary[key] for key in ("balanced_accuracy", "baseline_balanced_accuracy")}
    metrics |= {"n_selected": result.n_features, "n_features": len(result.names)}
    protocol = {"seed": config["seed"], "folds": config["folds"], "preprocess": config["preprocess"]["mode"]}
    params = _params(result.choice, dataset) | {key: str(value) for key, value in protocol.items()}
    with TemporaryDirectory() as folder:
        save_model(result.model, Path(folder, "model"), user_modules)
        model = {path.relative_to(folder).as_posix(): path for path in Path(folder, "model").iterdir()}
        record = Record(name, digest(summary), (), params, metrics, kind="recommendation")
        run_id = store.write(record, model | {file.name: file for file in files})
    for number, trial in enumerate(result.final.trials):
        metrics = {"n_selected": trial.candidate.size} | (
            {"search_accuracy": trial.mean} if trial.scores else {}
        )
        tags = {"mlflow.parentRunId": run_id} | ({"error": trial.error[:1000]} if trial.error else {})
        status: Status = "failed" if trial.error else "finished"
        store.write(
            Record(
                f"trial {number}",
                run_id,
                (),
                _params(trial, dataset),
                metrics,
                tags,
                status=status,
                kind="trial",
            )
        )
    return run_id


def _params(trial: Trial, dataset: Dataset) -> dict[str, str]:
    fs, options, _, classifier = trial.candidate
    return {"dataset": dataset.name, "fs": fs, "classifier": classifier} | {
        f"fs.{k}": str(v) for k, v in options
    }
