"""The record of a sample, from which the same sample can be loaded later."""

from itertools import product
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from fsbench.datasets.openml.downloads import replacing
from fsbench.datasets.openml.factors import Edges
from fsbench.errors import InputError


class Member(BaseModel):
    """A dataset of a sample.

    Attributes
    ----------
    id, name, version
        As on OpenML.
    code : str
        The bins of its factors.
    classes, features, instances, balance
        The catalogue's until it has been downloaded, and its own from then on.
    """

    id: int
    name: str
    version: int
    code: str
    classes: int
    features: int
    instances: int
    balance: float


class Manifest(BaseModel):
    """What was drawn, how, and from what.

    Attributes
    ----------
    seed, design, catalogue
        The seed, the options, and where the catalogue came from.
    checked : bool
        Whether any member was downloaded.
    eligible, families : int
    edges : dict
        Of each factor's bins.
    candidates : dict
        The eligible datasets of each code.
    datasets : list of Member
    passed_over : dict
        Why each drawn id that is no member was replaced.
    population : dict
        The factors of all eligible datasets.
    """

    seed: int
    design: dict[str, Any]
    catalogue: str
    checked: bool
    eligible: int
    families: int
    edges: Edges
    candidates: dict[str, int]
    datasets: list[Member]
    passed_over: dict[int, str]
    population: dict[str, list[int | float]]

    @classmethod
    def read(cls, file: Path) -> "Manifest":
        """Read one from a YAML file."""
        try:
            return cls.model_validate(yaml.safe_load(file.read_bytes()))
        except (OSError, yaml.YAMLError, ValidationError):
            raise InputError(
                f"{file} is no manifest of a sample. Name another file in dataset.manifest."
            ) from None

    def write(self, file: Path) -> None:
        """Write it to a YAML file."""
        text = yaml.safe_dump(self.model_dump(), sort_keys=False, default_flow_style=None, width=160)
        with replacing(file, "dataset.manifest") as draft:
            draft.write_text(text, encoding="utf-8")

    def summary(self) -> list[str]:
        """Say what the sample covers, and what it does not."""
        codes = [
            "".join(map(str, code))
            for code in product(*(range(len(cuts) + 1) for cuts in self.edges.values()))
        ]
        drawn = [member.code for member in self.datasets]
        short = [
            f"{code} ({drawn.count(code)} of {self.candidates[code]} candidates)"
            for code in codes
            if code in self.candidates and drawn.count(code) < self.design["per_combination"]
        ]
        empty = [code for code in codes if code not in self.candidates]
        lines = [
            f"The sample has {len(drawn)} of {self.eligible:,} eligible datasets "
            f"({self.families:,} families), and covers {len(set(drawn))} of {len(codes)} combinations."
        ]
        if empty:
            lines.append(f"Combinations with no candidate: {', '.join(empty)}.")
        if short:
            lines.append(f"Combinations with too few suitable families: {', '.join(short)}.")
        if self.passed_over:
            lines.append(
                f"{len(self.passed_over)} drawn dataset(s) proved unsuitable; the manifest says why."
            )
        return lines
