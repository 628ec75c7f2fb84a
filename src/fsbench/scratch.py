"""Temporary folders that a later command removes if their process was killed."""

import os
import re
import shutil
import socket
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import psutil

# Machines and containers may share a temporary folder, but not their process numbers.
_PREFIX = f"fsbench-{socket.gethostname()}-"


def temporary_folder() -> TemporaryDirectory[str]:
    """Make a folder that lasts for a ``with`` block, and is named after this process.

    Returns
    -------
    tempfile.TemporaryDirectory
    """
    return TemporaryDirectory(prefix=f"{_PREFIX}{os.getpid()}-", ignore_cleanup_errors=True)


def remove_abandoned_folders() -> None:
    """Remove the temporary folders of this machine's processes that no longer run.

    Returns
    -------
    None
    """
    for folder in Path(gettempdir()).glob("fsbench-*"):
        owner = re.fullmatch(rf"{re.escape(_PREFIX)}(\d{{1,9}})-\w+", folder.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            shutil.rmtree(folder, ignore_errors=True)
