"""One Optuna search on one set of rows. Each trial follows from the earlier ones and the seed alone, so a
resumed search equals an uninterrupted one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any, NamedTuple

import optuna
from optuna.samplers import PartialFixedSampler, TPESampler
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage
from optuna.trial import TrialState
from scipy.stats import sem

from fsbench.errors import InputError

from .space import KEEP_ALL, Candidate, Space


class Budget(NamedTuple):
    trials: int | None
    seconds: float | None

    def spent(self, trials: Sequence["Trial"]) -> float:
        """The share used up."""
        by_count = len(trials) / self.trials if self.trials else 0
        by_time = sum(trial.seconds for trial in trials) / self.seconds if self.seconds else 0
        return min(max(by_count, by_time), 1)


class Trial(NamedTuple):
    candidate: Candidate
    params: dict[str, Any]  # Optuna's
    scores: list[float]  # by inner fold; none if it failed
    seconds: float
    error: str | None = None

    @property
    def mean(self) -> float:
        return fmean(self.scores)


def choose(trials: Sequence[Trial]) -> Trial:
    """The smallest subset within one standard error of the best."""
    scored = [trial for trial in trials if trial.scores]
    return min(
        (t for t in scored if t.mean >= good_enough(scored)), key=lambda t: (t.candidate.size, -t.mean)
    )


def good_enough(trials: Sequence[Trial]) -> float:
    best = max((trial for trial in trials if trial.scores), key=lambda trial: trial.mean)
    return best.mean - float(sem(best.scores))


def search(
    space: Space,
    score: Callable[[Candidate], list[float]],
    budget: Budget,
    seed: int,
    journal: Path | None,
    report: Callable[[float], None],
) -> list[Trial]:
    study = optuna.create_study(
        storage=_storage(journal), study_name="search", direction="maximize", load_if_exists=True
    )
    stored = (
        _restore(each.user_attrs["trial"])
        for each in study.get_trials()
        if each.state.is_finished() and each.user_attrs
    )
    trials: list[Trial] = []
    # Whatever the budget, keeping everything is tried with each classifier: it is the baseline.
    while budget.spent(trials) < 1 or len(trials) < len(space.classifiers):
        trials.append(next(stored, None) or _run_trial(study, space, score, trials, budget, seed))
        report(budget.spent(trials))
        if len(trials) == len(space.classifiers) and not any(trial.scores for trial in trials):
            raise InputError(
                f"classifier={trials[0].candidate.classifier} fails on this table: {trials[0].error}"
            )
    return trials


def _run_trial(
    study: optuna.Study,
    space: Space,
    score: Callable[[Candidate], list[float]],
    earlier: list[Trial],
    budget: Budget,
    seed: int,
) -> Trial:
    start = perf_counter()
    if len(earlier) < len(space.classifiers):
        asked, candidate = study.ask(), space.keep_all(list(space.classifiers)[len(earlier)])
    else:
        asked, candidate = _ask(study, space, earlier, _forced(space, earlier, budget), seed)
    try:
        trial = Trial(candidate, asked.params, score(candidate), perf_counter() - start)
    except Exception as error:  # one selector's fault must not end the search
        trial = Trial(candidate, asked.params, [], perf_counter() - start, f"{type(error).__name__}: {error}")
    asked.set_user_attr("trial", trial)
    study.tell(asked, trial.mean) if trial.scores else study.tell(asked, state=TrialState.FAIL)
    return trial


def _ask(
    study: optuna.Study, space: Space, earlier: list[Trial], forced: dict[str, Any], seed: int
) -> tuple[optuna.Trial, Candidate]:
    """TPE likes to repeat its best trial. It then gets the nearest size that it has not tried."""
    sampler = TPESampler(seed=(seed * 1000 + len(earlier)) % 2**32, constant_liar=False, multivariate=False)
    study.sampler = PartialFixedSampler(forced, sampler)
    candidate = space.suggest(asked := study.ask())
    untried = set(range(len(space.sizes))) - _steps_tried(earlier, asked.params)
    if not untried or asked.params["step"] in untried:
        return asked, candidate
    study.tell(asked, state=TrialState.FAIL)  # which TPE ignores
    nearest = min(sorted(untried), key=lambda step: abs(step - asked.params["step"]))
    return _ask(study, space, earlier, asked.params | {"step": nearest}, seed)


def _steps_tried(trials: list[Trial], params: dict[str, Any]) -> set[int]:
    """With the same selector, options and classifier."""
    return {t.params["step"] for t in trials if t.params | {"step": 0} == params | {"step": 0}}


def _forced(space: Space, earlier: list[Trial], budget: Budget) -> dict[str, Any]:
    """Give every selector a trial, let TPE look for the best score, and then look for smaller subsets."""
    if (turn := len(earlier) - len(space.classifiers)) < len(space.selectors):
        return {"fs": list(space.selectors)[turn], "step": len(space.sizes) // 2}
    return _shrink(space, earlier) if budget.spent(earlier) >= 0.5 and len(earlier) % 4 else {}


def _shrink(space: Space, earlier: list[Trial]) -> dict[str, Any]:
    """TPE has no reason to try small subsets. Bisect below the current choice, best settings first."""
    chosen = choose(earlier)
    limit = chosen.params.get("step", len(space.sizes))
    selecting = [trial for trial in earlier if trial.scores and trial.candidate.fs != KEEP_ALL]
    for leader in sorted(selecting, key=lambda trial: (trial is not chosen, -trial.mean)):
        too_small = max((step for step in _steps_tried(earlier, leader.params) if step < limit), default=-1)
        if too_small < limit - 1:
            return leader.params | {"step": (too_small + limit) // 2 if leader is chosen else limit - 1}
    return {}


def _storage(journal: Path | None) -> JournalStorage | None:
    if journal is None:
        return None
    lock = JournalFileOpenLock(str(journal), grace_period=3)  # left behind if a search was killed
    return JournalStorage(JournalFileBackend(str(journal), lock))


def _restore(saved: list) -> Trial:
    (fs, options, size, classifier), *rest = saved
    return Trial(Candidate(fs, tuple(map(tuple, options)), size, classifier), *rest)
