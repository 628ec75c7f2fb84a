"""Prints the tables of docs/arena.md from a report's results.csv of `study=arena`."""

import sys

import pandas as pd

from fsbench.analysis import leaderboard

# A third of the tables of each task, drawn at random before Consensus was designed on the others.
SET_ASIDE = {
    *("lending_club", "mlc_churn", "1061", "1464", "41158", "41966", "834"),
    *("277", "375", "377", "40496", "40499"),
    *("ames", "melting_point", "permeability"),
}


def leads(runs: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """The leaderboard, with Elo as the lead over the forest."""
    board = leaderboard(runs, by=by, anchor="forest")
    board[["elo", "low", "high"]] = (board[["elo", "low", "high"]] - 1000).round()
    return board


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    parts = [leads(runs, by)["elo"].unstack(0) for by in ("task", "classifier", "subset.value")]
    seconds = runs.pivot_table("fs_runtime_s", "dataset", "fs", "max")
    in_forests = seconds.div(seconds["forest"], axis="index").median()
    return leads(runs).drop(columns=["datasets", "fs_runtime_s"]).join(parts).assign(time=in_forests).round(2)


if __name__ == "__main__":
    runs = pd.read_csv(sys.argv[1], dtype={"dataset": str}, low_memory=False)
    print("All tables", summary(runs).to_string(), sep="\n")
    print("Tables set aside", summary(runs[runs["dataset"].isin(SET_ASIDE)]).to_string(), sep="\n")
    duels = leads(runs[runs["fs"].isin(["consensus", "forest"])], "dataset")["elo"].xs("consensus", level=1)
    print("Consensus's lead over the forest, by table", duels.sort_values().to_dict(), sep="\n")
