"""Saves a fitted pipeline as an MLflow model."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import cloudpickle
import mlflow.sklearn
from sklearn.pipeline import Pipeline

NEEDED_TO_PREDICT = ("scikit-learn", "pandas", "pyarrow", "numpy", "scipy", "cloudpickle")


def save_model(pipeline: Pipeline, folder: Path, user_modules: Iterable[str]) -> None:
    """Save a model with the code that it needs, so that it loads without fsbench or the user's modules.

    Parameters
    ----------
    pipeline : Pipeline
    folder : pathlib.Path
    user_modules : iterable of str
    """
    requirements = [f"{name}=={version(name)}" for name in NEEDED_TO_PREDICT]
    with ExitStack() as stack:
        for name in {"fsbench", *user_modules} & set(sys.modules):
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        # No signature: MLflow's would refuse a numeric column that pandas happened to read as integers.
        mlflow.sklearn.save_model(
            pipeline, str(folder), serialization_format="cloudpickle", pip_requirements=requirements
        )
