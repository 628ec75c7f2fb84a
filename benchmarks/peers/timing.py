"""The one way that Python code is timed, ours and the peers' alike."""

import time

CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
LEAST_SECONDS = 0.2


def mean_seconds(fit, clock):
    """Repeat until the total is long enough to trust. ``fit`` returns the units of work that it did."""
    now = CLOCKS[clock]
    start, units = now(), 0
    while not units or now() - start < LEAST_SECONDS:
        units += fit()
    return (now() - start) / units
