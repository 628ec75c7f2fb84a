"""What is stored for one run, as plain data."""

from dataclasses import dataclass, field
from time import time
from typing import Any, Literal

FORMAT_VERSION = 1

Status = Literal["finished", "failed", "timed_out"]


def now_ms() -> int:
    return round(time() * 1000)


@dataclass(frozen=True)
class Record:
    """``details`` becomes the run's JSON artifact. ``kind`` keeps other runs out of benchmark reports."""

    name: str
    identity: str
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    details: dict[str, Any] = field(default_factory=dict)
    status: Status = "finished"
    kind: Literal["cell", "trial", "recommendation", "report"] = "cell"
    time_ms: int = field(default_factory=now_ms)
