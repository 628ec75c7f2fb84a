"""The openml client, made to give up in time, keep quiet and leave its global settings as they were."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partialmethod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from xml.parsers.expat import ExpatError

from fsbench.datasets.files.formats import FORMATS
from fsbench.errors import InputError

PROBE_SECONDS = 3
SERVER_BUSY = 107


class Unreachable(InputError):
    """A failure that says nothing about the dataset: another try may succeed."""


class Connection:
    """One server for the length of one command. Once it is known to be down, it is not asked again."""

    def __init__(self, server: str | None, timeout: float) -> None:
        import openml

        self.url = (server or openml.config.server).rstrip("/")
        self.timeout = timeout
        self.down: Unreachable | None = None
        self._failures_in_a_row = 0

    @contextmanager
    def asking(self, subject: str) -> Iterator[Path]:
        """Run the client's calls on this server. Yields their cache, which is deleted afterwards."""
        import requests
        from openml import exceptions

        if self.down:
            raise self.down
        try:
            with _configured(self.url, self.timeout) as cache:
                yield cache
        except (exceptions.OpenMLHashException, requests.exceptions.ChunkedEncodingError) as error:
            raise Unreachable(
                f"The download of {subject} is cut short or damaged: it does not match its checksum. "
                "Nothing was cached. Run the command again, and tell OpenML if it keeps happening."
            ) from error
        except requests.RequestException as error:
            # The error's own text is left out, since its URL can hold the API key.
            silent = (
                f"did not answer within {self.timeout:g} s"
                if "timed out" in str(error)
                else "cannot be reached"
            )
            failure = Unreachable(
                f"The OpenML server {self.url} {silent}. Check the network, dataset.server and "
                "dataset.timeout. Datasets that are already cached need no server."
            )
            self._failures_in_a_row += 1
            if self._failures_in_a_row > 1 or not self._answers():
                self.down = failure
            raise failure from None
        except (exceptions.OpenMLServerException, exceptions.OpenMLPrivateDatasetError) as error:
            kind = Unreachable if getattr(error, "code", None) == SERVER_BUSY else InputError
            answer = error.message.removesuffix(" - None")
            raise kind(
                f"Asked for {subject}, OpenML says: {answer}. Look it up on the server's website."
            ) from None
        except (exceptions.PyOpenMLError, ExpatError, KeyError, AssertionError):
            raise Unreachable(
                f"Asked for {subject}, {self.url} gave a reply that is not OpenML's. Try again later, or "
                "check dataset.server, which ends in /api/v1/xml."
            ) from None
        self._failures_in_a_row = 0

    def _answers(self) -> bool:
        import openml

        try:
            with _configured(self.url, min(self.timeout, PROBE_SECONDS)):
                openml.datasets.list_datasets(size=1, output_format="dataframe")
        except Exception:  # whatever went wrong, this is no server to keep asking
            return False
        return True


@contextmanager
def _configured(url: str, timeout: float) -> Iterator[Path]:
    import openml
    import requests

    # The user's key is for the server it was configured with.
    key = openml.config.apikey if url == openml.config.server.rstrip("/") else ""
    # The client has no timeout of its own. Connecting is tried once for each of the host's addresses.
    get = partialmethod(requests.Session.get, timeout=(timeout / 4, timeout), hooks={"response": _vet})
    with TemporaryDirectory() as folder, ExitStack() as stack:
        for change in (
            patch.multiple(
                openml.config, server=url, apikey=key, connection_n_retries=1, _root_cache_directory=folder
            ),
            patch.dict(os.environ, OPENML_SKIP_PARQUET="true"),  # Parquet comes over plain HTTP, unverified
            patch.object(requests.Session, "get", get),
            patch.object(logging.root, "handlers", [logging.NullHandler()]),
        ):
            stack.enter_context(change)
        yield Path(openml.config.get_cache_directory())


def _vet(response: Any, **_: Any) -> None:
    """Runs when the headers have arrived, before the body is fetched."""
    response.encoding = "utf-8"  # the client checksums the text, so a guessed encoding would fail good files
    _reader, limit = FORMATS[".arff"]
    if int(response.headers.get("Content-Length", 0)) > limit * 1e9:
        response.close()
        raise InputError(f"The download is past the limit of {limit} GB. Choose a smaller dataset.")
