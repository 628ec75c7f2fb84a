"""`fsbench check`: runs the selector contract."""

from fsbench.methods import build_selector
from fsbench.selectors.contract import check_contract

from .console import console
from .grid import Config


def check_selectors(grid: list[Config]) -> int:
    status = 0
    for config in grid:
        method = build_selector(config["choices"]["fs"], config["fs"], config["seed"])
        console.print(f"fs={method.name}", style="bold")
        for promise, fault in check_contract(method.estimator).items():
            if fault:
                console.print(f"  FAILED  {promise}: {fault}", style="red")
                status = 1
            else:
                console.print(f"  ok      {promise}")
    return status
