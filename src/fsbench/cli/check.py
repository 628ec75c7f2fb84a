"""`fsbench check`: runs the selector contract."""

from fsbench.experiment.settings import Config
from fsbench.methods.method import build_method
from fsbench.selectors.contract import check_contract, check_robustness

from .console import console


def check_selectors(grid: list[Config]) -> int:
    """Print how each selector fares on the contract, and on the cases of robustness.

    Parameters
    ----------
    grid : list of Config
        One per selector.

    Returns
    -------
    int
        The exit status: 1 if any breaks the contract. Being fragile is no failure.
    """
    status = 0
    for config in grid:
        method = build_method("fs", config["choices"]["fs"], config["fs"])
        selector = method.make(config["seed"])
        console.print(f"fs={method.name}", style="bold")
        status |= any((faults := check_contract(selector)).values())
        _print_checks(faults, "FAILED", "red")
        console.print("  Does the strongest column stay first? These cases are advice, and fail nothing.")
        _print_checks(check_robustness(selector), "fragile", "yellow")
    return status


def _print_checks(faults: dict[str, str | None], verdict: str, colour: str) -> None:
    for check, fault in faults.items():
        if fault:
            console.print(f"  {verdict:7} {check}: {fault}", style=colour)
        else:
            console.print(f"  ok      {check}")
