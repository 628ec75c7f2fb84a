"""The recommended model. Made of scikit-learn's own parts, it loads where fsbench is not installed."""

import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from fsbench.datasets import Dataset
from fsbench.evaluation.preprocessing import category_encoder, numeric_steps


def fit_pipeline(
    dataset: Dataset, features: list[str], preprocess: str, classifier: BaseEstimator
) -> Pipeline:
    """It takes any table that has the chosen columns, and predicts the labels as the table spells them."""
    X = dataset.X.loc[:, dataset.X.columns.isin(features)]
    categories = [name for name, dtype in X.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    numbers = list(X.columns.drop(categories))
    columns = ColumnTransformer(
        [
            ("numbers", numeric_steps(preprocess, len(X)), numbers),
            ("categories", category_encoder(), categories),
        ]
    )
    return Pipeline([("columns", columns), ("classifier", clone(classifier))]).fit(X, dataset.y.to_numpy())
