"""Putting a report in a folder that may hold an earlier report, and other people's files."""

from pathlib import Path

from fsbench.errors import InputError

MANIFEST = "report-files.txt"
_HEADER = "# Written by fsbench. The next report in this folder replaces the files below."
_OURS = ("index.html", "results.csv", "figures/*", "tables/*")


def replace_report(output: Path, files: dict[str, bytes]) -> None:
    """Write `files` and remove the rest of the earlier report. Nothing else is ever touched.

    Parameters
    ----------
    output : Path
    files : dict[str, bytes]
        By their path within `output`.
    """
    try:
        earlier = report_files(output)
        for name in sorted({*files, MANIFEST} - earlier):
            if (output / name).exists():
                raise InputError(
                    f"{output / name} exists and is not from an earlier report. "
                    "Move it, or choose another output folder."
                )
        output.mkdir(parents=True, exist_ok=True)
        for name in earlier - {MANIFEST}:
            (output / name).unlink(missing_ok=True)
        # The list goes first, so that the next report can replace an interrupted one.
        (output / MANIFEST).write_text("\n".join([_HEADER, *files, ""]), encoding="utf-8")
        for name, content in files.items():
            (output / name).parent.mkdir(exist_ok=True)
            (output / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write the report to {output}: {error}. Choose another folder.") from error


def report_files(output: Path) -> set[str]:
    """The files of the report that is in `output`, relative to it.

    Parameters
    ----------
    output : Path

    Returns
    -------
    set[str]
    """
    manifest = output / MANIFEST
    lines = manifest.read_text(encoding="utf-8", errors="replace").splitlines() if manifest.exists() else []
    if lines[:1] != [_HEADER]:
        return set()
    present = {path.relative_to(output).as_posix() for pattern in _OURS for path in output.glob(pattern)}
    return present & set(lines) | {MANIFEST}
