"""The steps between a raw column and a classifier, all of them scikit-learn's."""

from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler

MAX_INDICATORS = 100  # per category column; the rarest levels share the last one


def numeric_steps(mode: str, n_rows: int, *, impute: bool = True) -> Pipeline:
    if mode == "binned":
        step = KBinsDiscretizer(
            max(min(n_rows // 3, 10), 2), encode="ordinal", strategy="uniform", subsample=None
        )
    else:
        step = StandardScaler()
    imputers = [SimpleImputer(strategy="median", keep_empty_features=True)] if impute else []
    return make_pipeline(*imputers, step)


def category_encoder() -> OneHotEncoder:
    """A gap is a level of its own, and a level that training never saw sets no indicator."""
    return OneHotEncoder(handle_unknown="ignore", max_categories=MAX_INDICATORS, sparse_output=False)
