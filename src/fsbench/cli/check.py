"""`fsbench check`: runs the selector contract."""

from fsbench.experiment.settings import Config
from fsbench.methods.method import build_method
from fsbench.selectors.contract import check_contract

from .console import console


def check_selectors(grid: list[Config]) -> int:
    status = 0
    for config in grid:
        method = build_method("fs", config["choices"]["fs"], config["fs"])
        console.print(f"fs={method.name}", style="bold")
        for promise, fault in check_contract(method.make(config["seed"])).items():
            if fault:
                console.print(f"  FAILED  {promise}: {fault}", style="red")
                status = 1
            else:
                console.print(f"  ok      {promise}")
    return status
