"""The usual way, for comparison: one stock Hydra job per cell, on the same selectors and classifiers.

It is given every advantage that needs no sharing: one process, one fit per measurement, batched logging.
"""

import sys
import warnings
from time import perf_counter

import hydra
from omegaconf import DictConfig, OmegaConf
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from fsbench import CONF
from fsbench.evaluation.fold import Fold
from fsbench.evaluation.scoring import Fit
from fsbench.evaluation.summary import FoldResult
from fsbench.execution.tasks import Measured
from fsbench.experiment.cells import make_experiment, run_names
from fsbench.tracking.store import Store


def fit_once(fold: Fold, classifier, columns) -> Fit:
    train, test = fold.for_classifier(columns)
    start = perf_counter()
    model = clone(classifier).fit(train, fold.y_train)
    fitted = perf_counter()
    predicted = model.predict(test)
    times = {"train_time_s": fitted - start, "predict_time_s": perf_counter() - fitted}
    return fold.scoring.score(model, test, fold.y_test, predicted)._replace(**times)


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def job(config: DictConfig) -> None:
    choices = dict(hydra.core.hydra_config.HydraConfig.get().runtime.choices)
    grid = [OmegaConf.to_container(config, resolve=True) | {"choices": choices, "changed": []}]
    for cell, name in run_names(make_experiment(grid).cells).items():
        results = []
        for fold in map(cell.problem.fold, range(cell.problem.n_folds)):
            selector = cell.selector.make(config.seed).set_params(n_features_to_select=cell.size)
            start = perf_counter()
            order = tuple(selector.fit(fold.for_selector(), fold.y_train).order_.tolist())
            seconds = perf_counter() - start
            subsets = (order, range(len(fold.categorical)))
            fits = [fit_once(fold, cell.classifier.make(config.seed), columns) for columns in subsets]
            results.append(Measured(FoldResult("here", order, seconds, *fits)))
        store.write(cell.to_record(name, results))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.argv.append("hydra/sweeper=basic")
    store = Store(create=True)
    with threadpool_limits(1):
        job()
