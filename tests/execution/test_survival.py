"""Whole commands in processes of their own, stopped and started as happens in life."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests
from commands import free_port, is_alive, start, stored, wait_for, write_selector

# Stalls on real data for as long as the file `hold` exists.
GATED = """
def score(X, y):
    while X.shape[1] > 6 and os.path.exists('hold'):
        pathlib.Path('holding').touch()
        time.sleep(0.05)
    return X.std(axis=0)
"""
LINE = "run --config-dir my_conf dataset=wine fs=mi,gated classifier=nb subset.value=0.3,0.5,0.7"
LINE += " folds=2 workers=1"


def count_finished():
    with closing(sqlite3.connect("mlflow.db", timeout=30)) as database:
        return database.execute("SELECT count(*) FROM runs WHERE status = 'FINISHED'").fetchone()[0]


def findings(experiment):
    """The metrics that are no times, by run name."""
    return {
        run.info.run_name: {key: value for key, value in run.data.metrics.items() if "time" not in key}
        for run in stored(experiment)
    }


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_keeps_its_cells_and_leaves_no_process(fsbench, stop):
    write_selector("gated", GATED)
    Path("hold").touch()
    with start(LINE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)) as driver:
        wait_for(lambda: Path("holding").exists() and count_finished() == 3)
        children = psutil.Process(driver.pid).children(recursive=True)
        driver.send_signal(stop)
        assert "Traceback" not in driver.communicate(timeout=60)[0]
    assert driver.returncode != 0
    wait_for(lambda: not any(map(is_alive, children)))
    Path("hold").unlink()
    assert "3 to compute, 3 already stored" in fsbench(LINE).text
    assert [run.info.status for run in stored()] == ["FINISHED"] * 6
    fsbench(f"{LINE} tracking.experiment=unbroken")
    assert findings("fsbench") == findings("unbroken")


@pytest.mark.filterwarnings("ignore")
def test_a_driver_killed_on_dask_leaves_no_process_and_resumes(fsbench, dask_cluster):
    write_selector("gated", GATED)
    Path("hold").touch()
    line = f"{LINE} scheduler={dask_cluster.scheduler_address}"
    with start(line) as driver:
        wait_for(lambda: Path("holding").exists())
        hosts = [psutil.Process(worker.pid) for worker in dask_cluster.workers.values()]
        children = [each for host in hosts for each in host.children() if "popen_loky" in str(each.cmdline())]
        driver.kill()
    Path("hold").unlink()
    assert children
    wait_for(lambda: not any(map(is_alive, children)))
    assert fsbench(line).status == 0
    fsbench(f"{LINE} tracking.experiment=local")
    assert findings("fsbench") == findings("local")


def test_two_commands_at_once_on_a_new_store(launch_folder):
    drivers = [start(f"run dataset=wine fs={fs} classifier=nb folds=2 workers=2") for fs in ("mi,su", "gini")]
    assert [(driver.communicate()[0], driver.returncode)[1] for driver in drivers] == [0, 0]
    assert (len(stored()), len(stored("Default"))) == (3, 0)


@contextmanager
def tracking_server(port):
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--workers",
        "1",
    ]
    server = subprocess.Popen(
        [*command, "--backend-store-uri", "sqlite:///mlflow.db"],
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )

    def answers():
        with suppress(requests.RequestException):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok

    try:
        wait_for(answers)
        yield
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def test_a_server_that_goes_away_loses_no_result(fsbench):
    write_selector("gated", GATED)
    Path("hold").touch()
    port = free_port()
    uri = f"http://127.0.0.1:{port}"
    with tracking_server(port):
        driver = start(f"{LINE} tracking.uri={uri}")
        wait_for(lambda: Path("holding").exists() and count_finished() == 3)
    Path("hold").unlink()
    assert "3 results are safe" in driver.communicate(timeout=120)[0]
    assert driver.returncode == 1
    with tracking_server(port):
        assert "0 to compute, 6 already stored" in fsbench(f"{LINE} tracking.uri={uri}").text
        assert [run.info.status for run in stored(uri=uri)] == ["FINISHED"] * 6
