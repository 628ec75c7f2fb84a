"""`fsbench ui`: opens the store in the MLflow UI."""

from fsbench.experiment.settings import CommandSettings, Config
from fsbench.tracking.location import Location
from fsbench.tracking.server import serve

from .console import say


def open_ui(grid: list[Config]) -> int:
    """Serve the store until Ctrl-C.

    Parameters
    ----------
    grid : list of dict

    Returns
    -------
    int
        The exit status.
    """
    settings = CommandSettings.of(grid[0])
    location = Location.resolve(settings.tracking.uri)
    if location.is_server:
        say(f"The tracking server has its own UI: open {location}")
        return 0
    return serve(location, settings.tracking.experiment, settings.port, say)
