"""The MLflow UI with one worker and no job runner, which starts in a fraction of the time."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil
import requests

from fsbench.errors import InputError

from .client import connect
from .location import Location, hide_passwords
from .sqlite import follow_move
from .store import DEFAULT_EXPERIMENT

HOST = "127.0.0.1"
# MLflow says these on every start or view.
_HARMLESS = ("Security middleware enabled", "Presigned download is not supported")


def serve(location: Location, experiment: str | None, port: int, say: Callable[[str], object]) -> int:
    """Serve a store's UI on this machine until it is stopped.

    Parameters
    ----------
    location : Location
        Of a database.
    experiment : str or None
        The one to link to. None is the one last written to.
    port : int
    say : callable
        Prints a line.

    Returns
    -------
    int
        The server's exit status.
    """
    page = _page(location, experiment)
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(f"Cannot use port {port} ({error.strerror}). Choose another with port=.") from error
    say(f"Starting the MLflow UI for {location}.")
    options = ["--host", HOST, "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level warning"]
    environment = {
        "MLFLOW_BACKEND_STORE_URI": location.uri,  # every user of the machine can read a command line
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "PYTHONWARNINGS": "ignore",
    }
    server = psutil.Popen(
        [sys.executable, "-m", "mlflow", "ui", *options],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    try:
        relay = threading.Thread(target=_relay, args=[server.stderr], daemon=True)
        relay.start()
        while server.poll() is None and not _answers(port):
            time.sleep(0.2)
        if server.poll() is None:
            say(f"Ready at http://{HOST}:{port}{page}  (Ctrl-C stops it)")
        status = server.wait()
        relay.join(1)
        return status
    finally:
        with suppress(psutil.Error):
            for process in [*server.children(recursive=True), server]:
                process.terminate()


def _page(location: Location, name: str | None) -> str:
    with location.named_in_errors():
        client = connect(location, create=False)
        if location.database:
            follow_move(location.database)
        if name is None and location.last_experiment.exists():
            name = location.last_experiment.read_text(encoding="utf-8")
        experiment = client.get_experiment_by_name(name or DEFAULT_EXPERIMENT)
    return (
        f"/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning" if experiment else ""
    )


def _answers(port: int) -> bool:
    with suppress(requests.RequestException), requests.Session() as session:
        session.trust_env = False  # a proxy cannot reach this machine's loopback address
        return session.get(f"http://{HOST}:{port}/health", timeout=1).ok
    return False


def _relay(lines: Iterable[str]) -> None:
    for line in lines:
        if not any(words in line for words in _HARMLESS):
            sys.stderr.write(hide_passwords(line))
