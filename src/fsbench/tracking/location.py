"""Where the store is. Needs no MLflow import."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from platformdirs import user_state_path

from fsbench.errors import InputError

SQLITE = "sqlite:///"


class NothingStored(InputError):
    """The store or the experiment does not exist yet."""


@dataclass(frozen=True)
class Location:
    uri: str

    @classmethod
    def resolve(cls, uri: str | None) -> Self:
        uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlflow.db"
        if uri.startswith(SQLITE):
            return cls(SQLITE + str(Path(uri.removeprefix(SQLITE)).expanduser().resolve()))
        if urlsplit(uri).scheme in ("", "file") and uri != "databricks":
            raise InputError(f"'{uri}' is not a tracking store. Write sqlite:///FILE.db or http://HOST:PORT.")
        return cls(uri)

    @property
    def database(self) -> Path | None:
        return Path(self.uri.removeprefix(SQLITE)) if self.uri.startswith(SQLITE) else None

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @property
    def artifacts(self) -> Path | None:
        """Beside the database, whichever folder a command is launched from."""
        return self.database.parent / "mlruns" if self.database else None

    @property
    def state(self) -> Path:
        """A folder for locks, and for results on their way to the store."""
        if self.database and self.artifacts:
            return self.artifacts / f".{self.database.name}"
        return user_state_path("fsbench") / hashlib.sha256(self.uri.encode()).hexdigest()[:16]

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # each kind of store has errors of its own
            raise InputError(f"The store at {self} failed: {error}") from error

    def __str__(self) -> str:
        password = urlsplit(self.uri).password
        return self.uri.replace(f":{password}@", ":***@") if password else self.uri
