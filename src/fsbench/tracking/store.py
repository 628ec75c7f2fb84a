"""One experiment of an MLflow store."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from mlflow.entities import Experiment, Metric, Param, Run, RunTag
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from fsbench.errors import InputError
from fsbench.record import FORMAT_VERSION, Record

from .connect import connect
from .location import Location, NothingStored

DEFAULT_EXPERIMENT = "fsbench"
PAGE = 1000
_SHOW_RUNS = {"mlflow.experimentKind": "custom_model_development"}  # or the UI opens on its GenAI pages


class Store:
    def __init__(
        self, uri: str | None = None, experiment: str | None = None, *, create: bool = False
    ) -> None:
        self.location = Location.resolve(uri)
        with self.location.named_in_errors():
            self.client = connect(self.location, create=create)
            self.location.state.mkdir(parents=True, exist_ok=True)
            with FileLock(self.location.state / "store.lock"):
                self.experiment = self._find_experiment(experiment, create)
        # The creation time tells this experiment from one that had its id in a store since deleted.
        self.state = self.location.state / f"{self.experiment.experiment_id}-{self.experiment.creation_time}"
        self.state.mkdir(exist_ok=True)
        self.parent = self._find_parent()

    def _find_experiment(self, name: str | None, create: bool) -> Experiment:
        if name is None and (chosen := os.environ.get("MLFLOW_EXPERIMENT_ID")):
            name = self.client.get_experiment(chosen).name
        name = name or os.environ.get("MLFLOW_EXPERIMENT_NAME") or DEFAULT_EXPERIMENT
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None and create:
            folder = self.location.artifacts
            self.client.create_experiment(name, folder and (folder / "artifacts").as_uri(), _SHOW_RUNS)
            experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            names = ", ".join(each.name for each in self.client.search_experiments())
            raise NothingStored(
                f"{self.location} has no experiment '{name}'. Set tracking.experiment to one of: {names}."
            )
        if experiment.lifecycle_stage == "deleted":
            raise InputError(
                f"The experiment '{name}' was deleted, and MLflow keeps its name. Choose another with "
                f"tracking.experiment, or run `mlflow experiments restore -x {experiment.experiment_id}`."
            )
        return experiment

    def _find_parent(self) -> str | None:
        """The run that `mlflow run` made for this command, if it is in this experiment."""
        run_id = os.environ.get("MLFLOW_RUN_ID")
        return run_id if run_id and any(self.search(f"attributes.run_id = '{run_id}'")) else None

    def search(self, condition: str) -> Iterator[Run]:
        token = None
        while True:
            with self.location.named_in_errors():
                page = self.client.search_runs(
                    [self.experiment.experiment_id], condition, max_results=PAGE, page_token=token
                )
            yield from page
            if not (token := page.token):
                return

    def write(
        self, record: Record, files: Mapping[str, Path] | None = None, *, maybe_begun: bool = False
    ) -> str:
        """Store a record, and files by artifact path. An earlier attempt is completed, not repeated."""
        with self.location.named_in_errors():
            info = self._open_run(record, maybe_begun).info
            self.client.log_batch(info.run_id, _metrics(record), _params(record), synchronous=True)
            # The client's own artifact calls would first fetch the whole run again.
            artifacts = get_artifact_repository(info.artifact_uri, self.location.uri)
            if record.details:
                with TemporaryDirectory() as temporary:
                    file = Path(temporary, f"{record.kind}.json")
                    file.write_text(json.dumps(record.details, indent=1, default=str))
                    artifacts.log_artifact(str(file))
            for name, file in (files or {}).items():
                artifacts.log_artifact(str(file), name.rpartition("/")[0] or None)
            self.client.set_terminated(info.run_id, "FINISHED" if record.status == "finished" else "FAILED")
        return info.run_id

    def _open_run(self, record: Record, maybe_begun: bool) -> Run:
        same = f"tags.`fsbench.identity` = '{record.identity}' and attributes.start_time = {record.time_ms}"
        if maybe_begun and (run := next(self.search(same), None)):
            return run
        tags = {
            "mlflow.parentRunId": self.parent,
            "timed_out": "true" if record.status == "timed_out" else None,
            "fsbench.format": str(FORMAT_VERSION),
            "fsbench.kind": record.kind,
            "fsbench.identity": record.identity,
            **record.tags,
        }
        given = {key: value for key, value in tags.items() if value is not None}
        return self.client.create_run(self.experiment.experiment_id, record.time_ms, given, record.name[:250])

    def model_uri(self, run_id: str) -> str:
        """A local model loads by its path from any folder; one on a server needs the tracking URI."""
        uri = self.client.get_run(run_id).info.artifact_uri
        return f"{uri}/model" if uri.startswith(("file:", "/")) else f"runs:/{run_id}/model"

    def tag(self, run_id: str, key: str, value: str) -> None:
        with self.location.named_in_errors():
            self.client.log_batch(run_id, tags=[RunTag(key, value)], synchronous=True)


def _metrics(record: Record) -> list[Metric]:
    """MLflow would store infinity as 1.8e308."""
    return [
        Metric(key, value, record.time_ms, 0) for key, value in record.metrics.items() if math.isfinite(value)
    ]


def _params(record: Record) -> list[Param]:
    """Within MLflow's limits, since one bad parameter would reject them all."""
    return [Param(re.sub(r"[^\w .\-/]", "_", key), value[:6000]) for key, value in record.params.items()]
