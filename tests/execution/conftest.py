import pytest
from distributed import LocalCluster


@pytest.fixture
def dask_cluster(launch_folder):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=launch_folder,
    ) as cluster:
        yield cluster
