"""Where the store is, and how to name it without showing a password."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from platformdirs import user_state_path

from fsbench.errors import InputError

SQLITE = "sqlite:///"

_PASSWORD_OPTION = re.compile(
    r"((?:[?&;]\w*(?:password|passwd|pwd|token|secret|odbc_connect))\\?=)[^&\s]+", re.I
)
# A colon before a port, a path and options starts no password, even if an option holds an @.
_PASSWORD_AFTER_USER = re.compile(r"(://[^:/\s]*:)(?!\d+/[^@\s]*\?)(\S+)(?=@)")


class NothingStored(InputError):
    """The store or the experiment does not exist yet."""


def hide_passwords(text: str) -> str:
    """Replace the password of every URI in a text.

    Parameters
    ----------
    text : str

    Returns
    -------
    str

    Examples
    --------
    >>> hide_passwords("No answer from postgresql://ann:secret@db/runs?sslpassword=other")
    'No answer from postgresql://ann:***@db/runs?sslpassword=***'
    """
    return _PASSWORD_AFTER_USER.sub(r"\1***", _PASSWORD_OPTION.sub(r"\1***", text))


@dataclass(frozen=True, repr=False)
class Location:
    """The address of a store. Printing it hides any password.

    Attributes
    ----------
    uri : str
        The tracking URI, as MLflow takes it.
    database : pathlib.Path or None
        The file of a SQLite store.
    """

    uri: str
    database: Path | None = None

    @classmethod
    def resolve(cls, uri: str | None) -> Self:
        """Apply the defaults, and make the path of a SQLite store absolute.

        Parameters
        ----------
        uri : str or None
            None is ``$MLFLOW_TRACKING_URI``, or else ``mlflow.db`` in the current folder.

        Returns
        -------
        Location
        """
        uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{SQLITE}mlflow.db"
        if uri.startswith(SQLITE):
            path, *options = re.split(r"(?=\?\w+=[^/]*$)", uri.removeprefix(SQLITE), maxsplit=1)
            literal, decoded = (Path(each).expanduser().resolve() for each in (path, unquote(path)))
            database = literal if literal.parent.is_dir() and not decoded.exists() else decoded
            return cls(sqlite_uri(database) + "".join(options), database)
        location = cls(uri)
        if not re.match(r"databricks$|(?!file:)[\w+.-]+:", uri):
            raise InputError(
                f"'{location}' is not a tracking store. Write sqlite:///FILE.db or http://HOST:PORT."
            )
        # A library would take the rest of such a password for the host, and print it.
        password = _PASSWORD_AFTER_USER.search(_PASSWORD_OPTION.sub("", uri.replace(" ", "%20")))
        if " " in uri or (password and re.search(r"[/?#\[\]\\]" if location.is_server else "@", password[2])):
            raise InputError(
                "The tracking URI has a space, or a special character in its password. Write it as %XX: "
                "%20 for a space, %40 for @, %2F for /, %3F for ? and %23 for #."
            )
        return location

    @property
    def is_server(self) -> bool:
        """Whether an MLflow tracking server answers there."""
        return self.uri.startswith(("http://", "https://"))

    @property
    def artifacts(self) -> Path | None:
        """The folder of a SQLite store's artifacts: beside the database, wherever a command is launched."""
        return self.database.parent / "mlruns" if self.database else None

    @property
    def state(self) -> Path:
        """A folder for locks, and for results on their way to the store."""
        if self.database and self.artifacts:
            return self.artifacts / f".{self.database.name}"
        return user_state_path("fsbench") / hashlib.sha256(self.uri.encode()).hexdigest()[:16]

    @property
    def last_experiment(self) -> Path:
        """A file with the name of the experiment that was last opened for writing."""
        return self.state / "last-experiment"

    def not_found(self) -> NothingStored:
        """Return the error that says there is no store here."""
        where = self.database or self
        return NothingStored(f"There is no store at {where}. Use `fsbench run` first, or set tracking.uri.")

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Turn any error within the block into an ``InputError`` that names the store."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # each kind of store has errors of its own
            # Not chained: a traceback would show the original message, which may quote the whole URI.
            raise InputError(f"The store at {self} failed: {hide_passwords(str(error))}") from None

    def __repr__(self) -> str:
        return hide_passwords(self.uri)


def sqlite_uri(database: Path) -> str:
    """Write a path so that SQLAlchemy, which decodes ``%XX`` and stops at ``?``, finds it.

    Parameters
    ----------
    database : pathlib.Path

    Returns
    -------
    str
    """
    return SQLITE + str(database).replace("%", "%25").replace("?", "%3F")
