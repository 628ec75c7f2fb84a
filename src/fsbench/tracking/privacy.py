"""Takes out of records what should not be published: paths, machine names and secrets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from fsbench.record import Record

from .location import hide_passwords

HIDDEN = "???"  # which Hydra asks the user to fill in
SHORTEST_SECRET = 4  # a shorter one would be found all over ordinary text

_SECRET_OPTION = re.compile(
    r"(^|[._-])(password|passwd|secret|token|credentials?|(api|access|secret)_?key)$", re.I
)
_PATH_START = r"(?:~|\.\.|[A-Za-z]:|\\)?[/\\]"
_PATH_IN_TEXT = re.compile(rf"(?:file://|(?<![\w/:.])){_PATH_START}(?:[^\s/\\'\"]+[/\\]+)+")
_NAMES_OF_COLUMNS = ("target", "drop", "groups", "time", "categories", "numbers", "keep")
_OF_THIS_MACHINE = ("tracking", "scheduler", "output", "overrides", "workers")


def without_private(records: Sequence[Record]) -> list[Record]:
    """Make records fit to publish.

    A path that leaves the launch folder keeps its file name, and as many folders as tell it from the others.
    Machines are numbered. Options named like a password, token or key are hidden. Tracebacks are dropped.

    Parameters
    ----------
    records : sequence of Record
        With their ``details``.

    Returns
    -------
    list of Record
    """
    settings = {pair for each in records for pair in _settings([each.params, each.details.get("config")])}
    paths = {
        text for name, text in settings if re.match(_PATH_START + r"[^/\\]", text) and not _is_column(name)
    }
    secrets = {text for name, text in settings if _SECRET_OPTION.search(name) and text != "None"}
    # Known paths may have spaces, which no pattern could tell from the text around them.
    known = {f"{folder}/": "" for folder in (Path.home(), Path.cwd()) if folder.name} | _short_paths(paths)
    known |= {secret: HIDDEN for secret in secrets if len(secret) >= SHORTEST_SECRET}
    columns = {text for name, text in settings if _is_column(name)}

    @cache
    def clean_text(text: str) -> str:
        if text in columns:
            return text
        for private in sorted(known, key=len, reverse=True):
            text = text.replace(private, known[private])
        return _PATH_IN_TEXT.sub("", hide_passwords(text))

    def clean(node: Any, name: str = "") -> Any:
        if isinstance(node, dict):
            return {key: clean(value, str(key)) for key, value in node.items()}
        if isinstance(node, list):
            return [clean(value, name) for value in node]
        if _SECRET_OPTION.search(name) and node not in (None, "None"):
            return HIDDEN
        return clean_text(node) if isinstance(node, str) else node

    machines = dict.fromkeys(each.tags["machine"] for each in records if "machine" in each.tags)
    numbered = {name: {"machine": f"machine {number}"} for number, name in enumerate(machines, 1)}
    public = []
    for record in records:
        config = record.details.get("config", {})
        details = {key: record.details[key] for key in ("fingerprint", "versions") if key in record.details}
        details["config"] = {key: value for key, value in config.items() if key not in _OF_THIS_MACHINE}
        public.append(
            replace(
                record,
                name=clean_text(record.name),
                params=clean(record.params),
                tags=clean(record.tags) | numbered.get(record.tags.get("machine", ""), {}),
                warnings={clean_text(message): times for message, times in record.warnings.items()},
                details=clean(details),
            )
        )
    return public


def _is_column(option: str) -> bool:
    """A column may be named like a path."""
    return option.rpartition(".")[2] in _NAMES_OF_COLUMNS


def _settings(node: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _settings(value, str(key))
    elif isinstance(node, list):
        for value in node:
            yield from _settings(value, name)
    elif isinstance(node, str):
        yield name, node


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
