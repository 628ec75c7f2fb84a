"""Requests to an OpenML server that give up in time, and whose failures say what to do.

The openml client supplies the user's settings, the catalogue and suites. A dataset is fetched from the
REST API itself, since the client has no timeout, checksums decoded text, and prefers unverified Parquet.
"""

import hashlib
import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from fsbench.datasets.files.formats import CHUNK_BYTES, FORMATS
from fsbench.errors import InputError

T = TypeVar("T")

PROBE_SECONDS = 3
CLIENT_TIMEOUTS = 20  # a call of the client may take this many times the timeout
STALE_KEY, SERVER_BUSY = 103, 107
GONE = (404, 410)


class TemporaryError(InputError):
    """A failure that says nothing about the dataset: another try may succeed."""


class Connection:
    """One server for the length of one command. Once it is known to be down, it is not asked again.

    Parameters
    ----------
    server : str or None
        None is the openml client's.
    timeout : float
        Seconds of silence before giving up.
    """

    def __init__(self, server: str | None, timeout: float) -> None:
        import openml

        configured = openml.config.server.rstrip("/")
        self.url = (server or configured).rstrip("/")
        self.timeout = timeout
        self._key = openml.config.apikey if self.url == configured else ""
        self._down: TemporaryError | None = None
        self._failures_in_a_row = 0

    def describe(self, id: int) -> dict[str, list[str]]:
        """Fetch a dataset's description, as the texts under each tag."""
        fields: dict[str, list[str]] = {}
        with self._explaining(f"dataset {id}"), self._get(f"{self.url}/data/{id}", self.timeout) as reply:
            for element in ElementTree.fromstring(reply.content):
                fields.setdefault(element.tag.rpartition("}")[2], []).append((element.text or "").strip())
            if not {"name", "version", "url"} <= fields.keys():
                raise ValueError("no description")
        return fields

    def download(self, subject: str, url: str, checksum: str, file: Path) -> None:
        """Write an ARFF file, and check it against its MD5 sum."""
        digest, (_, limit) = hashlib.md5(usedforsecurity=False), FORMATS[".arff"]
        with self._explaining(subject), self._get(url, self.timeout) as reply, file.open("wb") as copy:
            for chunk in reply.iter_content(CHUNK_BYTES):
                if max(copy.tell(), int(reply.headers.get("Content-Length", 0))) > limit * 1e9:
                    raise InputError(
                        f"OpenML {subject} is past the limit of {limit} GB. Choose a smaller one."
                    )
                digest.update(chunk)
                copy.write(chunk)
            if digest.hexdigest() != checksum:
                raise _damaged(subject)

    def through_client(self, subject: str, call: Callable[[], T]) -> T:
        """Run a call of the openml client on this server, and leave the client's settings as they were."""
        result: Future[T] = Future()

        def run() -> None:
            try:
                result.set_result(call())
            except Exception as error:
                result.set_exception(error)

        with self._explaining(subject):
            self._probe(self.timeout)
            with _client_settings(server=self.url, apikey=self._key, connection_n_retries=1):
                # The client would wait for ever, so it gets a thread that can be left behind.
                threading.Thread(target=run, daemon=True).start()
                return result.result(CLIENT_TIMEOUTS * self.timeout)

    def _get(self, url: str, timeout: float) -> Any:
        import requests

        key = {"api_key": self._key} if self._key and _site(url) == _site(self.url) else {}
        # Connecting is tried once for each of the host's addresses.
        reply = requests.get(url, key, timeout=(timeout / 4, timeout), stream=True)
        if reply.status_code == 200:
            return reply
        with reply:
            if reply.status_code in GONE and not url.startswith(self.url):
                raise _RefusedError(reply.status_code, "its file is gone")
            error = ElementTree.fromstring(reply.content)
        raise _RefusedError(int(error.findtext("{*}code", "")), error.findtext("{*}message", ""))

    def _probe(self, timeout: float) -> None:
        """Raise unless the server answers, and takes the key."""
        try:
            self._get(f"{self.url}/data/list/limit/1/offset/0", timeout).close()
        except _RefusedError as refusal:
            if refusal.code == STALE_KEY:
                raise

    @contextmanager
    def _explaining(self, subject: str) -> Iterator[None]:
        """No error's own text is passed on, since its URL can hold the API key."""
        import requests
        from openml import exceptions

        if self._down:
            raise self._down
        try:
            yield
        except InputError:
            raise
        except requests.exceptions.ChunkedEncodingError:
            raise _damaged(subject) from None
        except (requests.RequestException, TimeoutError) as error:
            raise self._unreachable(isinstance(error, TimeoutError) or "timed out" in str(error)) from None
        except (_RefusedError, exceptions.OpenMLServerException) as refusal:
            if refusal.code == STALE_KEY:
                self._down = TemporaryError(
                    f"{self.url} does not accept the API key in the openml client's settings. Renew it with "
                    "`openml configure apikey`, or remove it: public datasets need none."
                )
                raise self._down from None
            kind = TemporaryError if refusal.code == SERVER_BUSY else InputError
            answer = refusal.message.removesuffix(" - None")
            raise kind(f"Asked for {subject}, OpenML says: {answer}. Look it up on its website.") from None
        except (exceptions.PyOpenMLError, ElementTree.ParseError, ExpatError, KeyError, ValueError):
            raise TemporaryError(
                f"Asked for {subject}, {self.url} gave a reply that is not OpenML's for it. Try again later, "
                "or check dataset.server, which ends in /api/v1/xml."
            ) from None
        self._failures_in_a_row = 0

    def _unreachable(self, silent: bool) -> TemporaryError:
        fault = f"did not answer within {self.timeout:g} s" if silent else "cannot be reached"
        failure = TemporaryError(
            f"The OpenML server {self.url} {fault}. Check the network, dataset.server and "
            "dataset.timeout. Datasets that are already cached need no server."
        )
        self._failures_in_a_row += 1
        if self._failures_in_a_row > 1 or not self._answers():
            self._down = failure
        return failure

    def _answers(self) -> bool:
        try:
            self._probe(min(self.timeout, PROBE_SECONDS))
        except Exception:  # whatever went wrong, this is no server to keep asking
            return False
        return True


class _RefusedError(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.code, self.message = code, message


def _damaged(subject: str) -> TemporaryError:
    return TemporaryError(
        f"The download of {subject} is cut short or damaged: it does not match its checksum. "
        "Nothing was cached. Run the command again, and tell OpenML if it keeps happening."
    )


def _site(url: str) -> tuple[str, str]:
    """openml.org serves its files from api.openml.org."""
    parts = urlsplit(url)
    return parts.scheme, re.sub(r"^(www|api)\.(?=openml\.org$)", "", parts.netloc)


@contextmanager
def _client_settings(**settings: Any) -> Iterator[None]:
    import openml

    before = {name: getattr(openml.config, name) for name in settings}
    quiet = logging.NullHandler()  # the client logs to the root logger, which would then set itself up
    logging.root.addHandler(quiet)
    try:
        for name, value in settings.items():
            setattr(openml.config, name, value)
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            yield
    finally:
        logging.root.removeHandler(quiet)
        for name, value in before.items():
            setattr(openml.config, name, value)
