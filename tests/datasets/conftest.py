import pytest
from datasets.openml_stand_in import StandIn


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A stand-in for OpenML. The client's own settings and cache go to a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("OPENML_CACHE_DIR", str(tmp_path / "client"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    import openml

    stand_in = StandIn()
    monkeypatch.setattr(openml.config, "server", stand_in.url)  # no test can reach the real one by omission
    monkeypatch.setattr(openml.config, "_root_cache_directory", tmp_path / "client")
    yield stand_in
    stand_in.stop()
