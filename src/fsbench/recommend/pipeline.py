"""The recommended model: cleaning, preprocessing and the classifier, on the chosen columns."""

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from fsbench.datasets import Dataset, conform
from fsbench.evaluation.preprocessing import Preprocessor


def fit_pipeline(
    dataset: Dataset, features: list[str], preprocess: str, classifier: BaseEstimator
) -> Pipeline:
    """It takes any raw table that has the chosen columns, and predicts labels as the table spells them."""
    X = dataset.X.loc[:, dataset.X.columns.isin(features)]
    encode = Preprocessor(preprocess, dataset.categorical[dataset.X.columns.isin(features)])
    fitted = Pipeline([("encode", encode), ("classifier", clone(classifier))]).fit(X, dataset.y.to_numpy())
    spelling = {key: dataset.settings[key] for key in ("missing", "date_format") if key in dataset.settings}
    clean = FunctionTransformer(conform, kw_args={"dtypes": X.dtypes, **spelling})
    return Pipeline([("clean", clean), *fitted.steps])
