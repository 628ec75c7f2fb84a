"""Helpers for tests that use fsbench as its users do."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
FSBENCH = [sys.executable, "-m", "fsbench"]


class Outcome(NamedTuple):
    status: int
    text: str


def start(line, **options):
    """A command in a process of its own."""
    return subprocess.Popen(
        [*FSBENCH, *line.split()], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def stored(experiment="fsbench", uri=None):
    """Every run of an experiment, whatever its state."""
    from fsbench.tracking.store import Store

    store = Store(uri, experiment)
    return store.client.search_runs([store.experiment.experiment_id])


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != "zombie"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def write_selector(name, code, yaml=None):
    """A module in the launch folder with a function `score`, and its YAML file in my_conf/."""
    Path(f"{name}.py").write_text(f"import os, time, pathlib\nimport numpy as np\n{code}\n")
    Path("my_conf/fs").mkdir(parents=True, exist_ok=True)
    Path(f"my_conf/fs/{name}.yaml").write_text(yaml or f"_target_: {name}.score\n")
