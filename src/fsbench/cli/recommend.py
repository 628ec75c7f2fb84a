"""`fsbench recommend`: the selectors and classifiers of the grid are the candidates for one table."""

from pathlib import Path

from fsbench.datasets import Dataset
from fsbench.digest import digest
from fsbench.errors import InputError
from fsbench.experiment.settings import CellSettings, CommandSettings, Config
from fsbench.experiment.sources import load_datasets
from fsbench.methods.sections import Section
from fsbench.progress import progress_bar
from fsbench.recommend import Recommendation
from fsbench.recommend.api import make_problem, recommend_for
from fsbench.recommend.space import Candidate
from fsbench.record import Record
from fsbench.scratch import temporary_folder
from fsbench.tracking.model import save_model
from fsbench.tracking.store import Store

from .console import say

MAX_LISTED = 30


def recommend_columns(grid: list[Config]) -> int:
    """Recommend the columns of one table, and write the page, the list and the model.

    Parameters
    ----------
    grid : list of dict
        The configs of all combinations of the candidates.

    Returns
    -------
    int
        The exit status, which is 1 if a candidate was dropped.
    """
    command, settings = CommandSettings.of(grid[0]), CellSettings.of(grid[0])
    _refuse_what_does_not_apply(grid, command, settings)
    selectors, classifiers = _candidates(grid, "fs"), _candidates(grid, "classifier")
    output = command.output_folder()
    problem = make_problem(_one_dataset(grid[0]), settings, command)
    dataset = problem.dataset
    say(f"{dataset.name}: {dataset.describe()}. {problem.split_reason}")
    say(*(f"{dataset.name}: {note}" for note in dataset.notes), style="yellow")
    store = Store(command.tracking.uri, command.tracking.experiment, create=True)
    with progress_bar("Searching") as show:
        result = recommend_for(
            problem, selectors, classifiers, command, store.state / "searches", progress=show
        )
    say(*result.notes, style="yellow")
    say(*result.failures, style="red")
    say("", *result.verdict)
    if result.features:
        more = f", and {result.n_features - MAX_LISTED:,} more" if result.n_features > MAX_LISTED else ""
        say(f"\nColumns: {', '.join(result.features[:MAX_LISTED])}{more}")
    files = result.save(output)
    say(f"\nThe page, with a reason for every column, is {output / 'index.html'}")
    run_id = _log(store, result, files)
    say(f'The model is in {store.location}: mlflow.pyfunc.load_model("{store.model_uri(run_id)}")')
    return 1 if result.failures else 0


def _refuse_what_does_not_apply(grid: list[Config], command: CommandSettings, settings: CellSettings) -> None:
    given = {name: getattr(command, name) for name in ("scheduler", "dry_run", "validity")}
    for key, value in (given | {"noise.labels": settings.noise.labels}).items():
        if value:
            raise InputError(
                f"{key} applies to `fsbench run` only. Bound a recommendation with trials or timeout."
            )
    if settings.subset.rule != "power" or "subset.value" in _given_keys(grid):
        raise InputError(
            "subset applies to `fsbench run` only. A recommendation searches for the size itself."
        )
    if any(CellSettings.of(config) != settings or config["dataset"] != grid[0]["dataset"] for config in grid):
        raise InputError(
            "A recommendation is for one table and one protocol. Only fs and classifier take lists."
        )


def _given_keys(grid: list[Config]) -> set[str]:
    return {line.lstrip("+").partition("=")[0] for config in grid for line in config["overrides"]}


def _candidates(grid: list[Config], group: str) -> dict[str, Section]:
    """An option that the user has set is not searched."""
    sections, pinned = {config["choices"][group]: config[group] for config in grid}, _given_keys(grid)
    if any(config[group] != sections[config["choices"][group]] for config in grid):
        raise InputError(
            "Name each selector and classifier once. To try a selector's options, list them under search."
        )
    return {
        name: section
        | {"search": {k: v for k, v in (section.get("search") or {}).items() if f"{group}.{k}" not in pinned}}
        for name, section in sections.items()
    }


def _one_dataset(config: Config) -> Dataset:
    dataset, *others = load_datasets(config)
    if others:
        raise InputError(
            f"A recommendation is for one table, and this source has {len(others) + 1}. Name one."
        )
    if not isinstance(dataset, Dataset):
        raise InputError(f"{dataset.name}: {dataset.reason}")
    return dataset


def _log(store: Store, result: Recommendation, files: list[Path]) -> str:
    """One run with the files and the model, and under it the trials of the search on all rows."""
    problem, dataset = result.problem, result.problem.dataset

    def params(candidate: Candidate) -> dict[str, str]:
        options = {f"fs.{name}": str(value) for name, value in candidate.options}
        return {"dataset": dataset.name, "fs": candidate.fs, "classifier": candidate.classifier} | options

    protocol = {"seed": problem.seed, "folds": problem.n_folds, "preprocess": problem.preprocess}
    protocol |= {"fs": result.fs, "metric": result.metric, "max_loss": result.max_loss}
    record = Record(
        f"recommend {dataset.name}",
        digest(result.to_dict()),
        params=params(result.choice.candidate) | {key: str(value) for key, value in protocol.items()},
        metrics=result.metrics | {"n_selected": result.n_features, "n_features": len(result.names)},
        tags={"fingerprint": dataset.fingerprint, "split": problem.split, "task": problem.task.name},
        kind="recommendation",
    )
    with temporary_folder() as folder:
        save_model(result.model, Path(folder, "model"), result.user_modules)
        model = {path.relative_to(folder).as_posix(): path for path in Path(folder, "model").iterdir()}
        run_id = store.write(record, model | {file.name: file for file in files})
    sign, parent = result.rule.yardstick.sign, {"mlflow.parentRunId": run_id}
    trials = [
        Record(
            f"trial {number}",
            run_id,
            params=params(trial.candidate),
            metrics={"n_selected": trial.candidate.size, f"search_{result.metric}": sign * trial.mean},
            tags=parent,
            kind="trial",
        )
        for number, trial in enumerate(result.final.trials)
    ]
    store.write_all(trials)
    return run_id
