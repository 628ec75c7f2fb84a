"""`fsbench ui`: the MLflow UI with one worker and no job runner, which starts in a fraction of the time."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

from fsbench.errors import InputError
from fsbench.tracking.client import connect
from fsbench.tracking.location import Location
from fsbench.tracking.store import DEFAULT_EXPERIMENT

from .console import console
from .grid import Config
from .settings import CommandSettings

HOST = "127.0.0.1"


def open_ui(grid: list[Config]) -> int:
    settings = CommandSettings(**grid[0])
    location = Location.resolve(settings.tracking.uri)
    if location.is_server:
        console.print(f"The tracking server has its own UI: open {location}")
        return 0
    with location.named_in_errors():
        name = settings.tracking.experiment or DEFAULT_EXPERIMENT
        experiment = connect(location, create=False).get_experiment_by_name(name)
    try:
        socket.create_server((HOST, settings.port)).close()
    except OSError as error:
        raise InputError(
            f"Cannot use port {settings.port} ({error.strerror}). Choose another with port=."
        ) from error
    page = (
        f"/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning" if experiment else ""
    )
    console.print(
        f"Serving {location} in a few seconds at http://{HOST}:{settings.port}{page}  (Ctrl-C stops it)"
    )
    options = [
        "--backend-store-uri",
        location.uri,
        "--host",
        HOST,
        "--port",
        str(settings.port),
        "--workers",
        "1",
    ]
    server = psutil.Popen(
        [sys.executable, "-m", "mlflow", "ui", *options, "--uvicorn-opts", "--log-level warning"],
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PYTHONWARNINGS": "ignore"},
        stdout=subprocess.DEVNULL,
    )
    try:
        return server.wait()
    finally:
        with suppress(psutil.Error):
            for process in [*server.children(recursive=True), server]:
                process.terminate()
