"""Which candidate a search tries next. That follows from its trials and the seed alone, so it can resume."""

from collections.abc import Iterator, Sequence
from typing import Any

import optuna
from optuna.distributions import json_to_distribution
from optuna.samplers import TPESampler

from .rule import SizeRule, Trial, baseline, by_mean
from .space import KEEP_ALL, Candidate, Space

Proposal = tuple[Candidate, dict[str, Any]]  # with what Optuna drew for it: by name, a value and its range
MAX_DRAWS = 8  # of TPE, which likes to repeat its best trial


def propose(
    trials: Sequence[Trial],
    space: Space,
    selectors: list[str],
    classifiers: list[str],
    rule: SizeRule,
    seed: int,
) -> Proposal | None:
    """Return a candidate that has not been tried, or None if there is none worth trying.

    Parameters
    ----------
    trials : sequence of Trial
        They include keeping all columns.
    space : Space
    selectors, classifiers : list of str
        Those that are still usable.
    rule : SizeRule
    seed : int

    Returns
    -------
    (Candidate, dict) or None
    """
    if not (selectors and space.sizes):
        return None
    tried = {repr(trial.candidate) for trial in trials}
    for source in (
        _first_looks(trials, space, selectors, classifiers),
        _smaller(trials, space, rule),
        _drawn(trials, space, selectors, classifiers, rule, seed),
    ):
        if proposal := next((each for each in source if repr(each[0]) not in tried), None):
            return proposal
    return None


def _first_looks(
    trials: Sequence[Trial], space: Space, selectors: list[str], classifiers: list[str]
) -> Iterator[Proposal]:
    """Each selector at a middle size with the best classifier, and then the best of them with the others."""
    looks = [space.first_look(fs, baseline(trials).candidate.classifier) for fs in selectors]
    seen = {trial.candidate.fs for trial in trials}
    yield from ((look, {}) for look in looks if look.fs not in seen)
    if leader := max((trial for trial in trials if trial.candidate in looks), key=by_mean, default=None):
        yield from ((leader.candidate._replace(classifier=name), {}) for name in classifiers)


def _smaller(trials: Sequence[Trial], space: Space, rule: SizeRule) -> Iterator[Proposal]:
    """Bisect the sizes of the leading settings, and then let the others try to go one size lower."""
    shown = rule.shown(trials)
    chosen = rule.choose(trials) if shown else None
    limit = space.sizes.index(chosen.candidate.size) if chosen else len(space.sizes)
    subsets = sorted((trial for trial in trials if trial.candidate.fs != KEEP_ALL), key=by_mean, reverse=True)
    leader, *others = [chosen, *subsets] if chosen else subsets[:1]
    small = space.sizes[len(space.sizes) // 4]  # which may do better than more, where the rest are noise
    if not chosen and all(trial.candidate.size > small for trial in subsets):
        yield leader.candidate._replace(size=small), leader.params

    def too_small(path: Trial) -> int:
        same = (t.candidate.size for t in subsets if t.settings == path.settings)
        return max((step for step in map(space.sizes.index, same) if step < limit), default=-1)

    for path, step in [(leader, (too_small(leader) + limit) // 2), *((other, limit - 1) for other in others)]:
        if too_small(path) < step and path.candidate.classifier == leader.candidate.classifier:
            yield path.candidate._replace(size=space.sizes[step]), path.params


def _drawn(
    trials: Sequence[Trial],
    space: Space,
    selectors: list[str],
    classifiers: list[str],
    rule: SizeRule,
    seed: int,
) -> Iterator[Proposal]:
    """TPE looks for a better score, among all options and the sizes up to the chosen one."""
    sampler = TPESampler(seed=(seed * 1000 + len(trials)) % 2**32, constant_liar=False, multivariate=False)
    study = optuna.create_study(sampler=sampler, direction="maximize")
    largest = sum(size <= rule.choose(trials).candidate.size for size in space.sizes) - 1
    ranges = {
        "fs": optuna.distributions.CategoricalDistribution(selectors),
        "classifier": optuna.distributions.CategoricalDistribution(classifiers),
        "step": optuna.distributions.IntDistribution(0, largest),
    }
    for trial in trials:
        fs, _, size, classifier = trial.candidate
        if fs != KEEP_ALL and size <= space.sizes[largest]:
            params = {"fs": fs, "classifier": classifier, "step": space.sizes.index(size)}
            params |= {name: value for name, (value, _) in trial.params.items()}
            own = {name: json_to_distribution(text) for name, (_, text) in trial.params.items()}
            study.add_trial(optuna.create_trial(params=params, distributions=ranges | own, value=trial.mean))
    for _ in range(MAX_DRAWS):
        asked = study.ask(ranges)
        fs, classifier, step = (asked.params[name] for name in ranges)
        options = space.suggest_options(fs, asked)
        params = {
            name: (value, optuna.distributions.distribution_to_json(asked.distributions[name]))
            for name, value in asked.params.items()
            if name not in ranges
        }
        for near in sorted(range(largest + 1), key=lambda other: abs(other - step)):
            yield Candidate(fs, options, space.sizes[near], classifier), params
