"""Made-up records, for tests of the store."""

from itertools import count

from fsbench.record import Record
from fsbench.tracking.sweeps import Sweep

_clock = count(1_700_000_000_000, 10_000)


def record(name, version=1, **changes):
    fields = {
        "cache_key": f"{name}{version}",
        "config_keys": (name,),
        "params": {"fs": name, "dataset": "wine", "classifier": "nb"},
        "metrics": {"balanced_accuracy": version / 10},
        "tags": {"fingerprint": "f00d", "machine": "laptop"},
        "per_fold": {"balanced_accuracy": [0.25, 0.5]},
        "selected": [["hue", "ash"], ["hue", "é"]],
        "time_ms": next(_clock),
    }
    return Record(name, **fields | changes)


def put(store, *records, sweep="first"):
    with Sweep(store, sweep) as running:
        for each in records:
            running.put(each)


def reuse(store, *cache_keys, sweep="first"):
    with Sweep(store, sweep) as running:
        return running.reuse(cache_keys)
