"""Takes secrets out of stored records, and also paths and machine names out of published ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from fsbench.record import Record

from .location import hide_passwords

HIDDEN = "???"  # which Hydra asks the user to fill in
SHORTEST_SECRET = 4  # a shorter one would be found all over ordinary text
SHORTEST_TOKEN = 12  # a shorter one is a token of the kind that text is split into

_SECRET_OPTION = re.compile(
    r"(?i)(^|[._-])(password|secret|(?P<token>token)|credentials?|(api|access|secret)_?key)$"
)
_PATH_START = r"(?:~|\.\.|[A-Za-z]:|\\)?[/\\]"
_PATH_IN_TEXT = re.compile(rf"(?:file://|(?<![\w/:.])){_PATH_START}(?:[^\s/\\'\"]+[/\\]+)+")
_NAMES_OF_COLUMNS = ("target", "drop", "groups", "time", "categories", "numbers", "keep")
_OF_THIS_MACHINE = ("tracking", "scheduler", "output", "workers")


def without_secrets(record: Record) -> Record:
    """Hide the passwords in URLs, and the values of options named like a password, token or key.

    Parameters
    ----------
    record : Record

    Returns
    -------
    Record
    """
    secrets = {text for option, text in _settings(record) if _is_secret(option, text)}

    def hide(option: str, text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, HIDDEN) if len(secret) >= SHORTEST_SECRET else text
        return HIDDEN if _is_secret(option, text) else hide_passwords(text)

    return _rewritten(record, hide)


def without_private(records: Sequence[Record]) -> list[Record]:
    """Make records fit to publish.

    A path that leaves the launch folder keeps its file name, and as many folders as tell it from the others.
    Machines are numbered. Secrets and tracebacks are dropped.

    Parameters
    ----------
    records : sequence of Record
        With their ``details``.

    Returns
    -------
    list of Record
    """
    settings = {pair for record in records for pair in _settings(record)}
    columns = {text for option, text in settings if option.rpartition(".")[2] in _NAMES_OF_COLUMNS}
    paths = {text for _, text in settings if re.match(_PATH_START + r"[^/\\]", text)} - columns
    # Known paths may have spaces, which no pattern could tell from the text around them.
    known = {f"{folder}/": "" for folder in (Path.home(), Path.cwd()) if folder.name} | _short_paths(paths)

    @cache
    def shorten(_: str, text: str) -> str:
        if text in columns:  # a column may be named like a path
            return text
        for path in sorted(known, key=len, reverse=True):
            text = text.replace(path, known[path])
        return _PATH_IN_TEXT.sub("", text)

    machines = dict.fromkeys(record.tags["machine"] for record in records if "machine" in record.tags)
    numbered = {name: {"machine": f"machine {number}"} for number, name in enumerate(machines, 1)}
    public = []
    for record in records:
        config = record.details.get("config", {})
        details = {key: value for key, value in record.details.items() if key in ("fingerprint", "versions")}
        details["config"] = {key: value for key, value in config.items() if key not in _OF_THIS_MACHINE}
        tags = record.tags | numbered.get(record.tags.get("machine", ""), {})
        public.append(_rewritten(without_secrets(replace(record, tags=tags, details=details)), shorten))
    return public


def _is_secret(option: str, text: str) -> bool:
    named = _SECRET_OPTION.search(option)
    return bool(named and text != "None" and len(text) >= (SHORTEST_TOKEN if named["token"] else 1))


def _settings(record: Record) -> Iterator[tuple[str, str]]:
    """Yield each setting that is text, with the name of its option."""
    pending: list[tuple[str, Any]] = [*record.params.items(), ("", record.details.get("config"))]
    while pending:
        option, node = pending.pop()
        if isinstance(node, dict):
            pending += [(str(key), value) for key, value in node.items()]
        elif isinstance(node, list):
            pending += [(option, value) for value in node]
        elif isinstance(node, str):
            yield option, node


def _rewritten(record: Record, rewrite: Callable[[str, str], str]) -> Record:
    """Pass all text but the selected columns through a function of its option's name and itself."""

    def walk(node: Any, option: str = "") -> Any:
        if isinstance(node, dict):
            return {key: walk(value, str(key)) for key, value in node.items()}
        if isinstance(node, list):
            return [walk(value, option) for value in node]
        return rewrite(option, node) if isinstance(node, str) else node

    fields = {name: walk(getattr(record, name)) for name in ("name", "params", "tags", "details")}
    return replace(record, **fields, warnings={walk(text): times for text, times in record.warnings.items()})


def _short_paths(paths: set[str]) -> dict[str, str]:
    # A Windows path splits at either kind of slash.
    parts = {path: [part for part in PureWindowsPath(path).parts[1:] if part != ".."] for path in paths}
    short = {}
    for path, own in parts.items():
        # One file may be known by its absolute path and by a relative one.
        others = [
            other for other in parts.values() if other[-len(own) :] != own and own[-len(other) :] != other
        ]
        length = next(n for n in range(1, len(own) + 2) if all(other[-n:] != own[-n:] for other in others))
        short[path] = "/".join(own[-length:])
    return short
