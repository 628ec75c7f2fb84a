import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data, which the project cannot ship."""
    if "FSBENCH_TEST_DATA" not in os.environ:
        pytest.skip("FSBENCH_TEST_DATA is not set")
    return Path(os.environ["FSBENCH_TEST_DATA"]).resolve()
