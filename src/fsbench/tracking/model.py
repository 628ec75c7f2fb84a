"""Saves a fitted pipeline as an MLflow model."""

from importlib.metadata import version
from pathlib import Path

import mlflow.sklearn
from sklearn.pipeline import Pipeline

NEEDED_TO_PREDICT = ("scikit-learn", "pandas", "numpy", "scipy", "cloudpickle")


def save_model(pipeline: Pipeline, folder: Path) -> None:
    """No signature: MLflow's would refuse a numeric column that pandas happened to read as integers."""
    requirements = [f"{name}=={version(name)}" for name in NEEDED_TO_PREDICT]
    mlflow.sklearn.save_model(
        pipeline, str(folder), serialization_format="cloudpickle", pip_requirements=requirements
    )
