"""SPEC from the full spectrum of the normalised Laplacian, as Zhao and Liu state it."""

import numpy as np
from scipy.spatial.distance import cdist


def spec(X, y, criterion="phi2", graph="rbf", gamma=None, n_clusters=None):
    X = np.asarray(X, dtype=float)
    if graph == "class":
        similarity = (y[:, None] == y) / np.sum(y[:, None] == y, axis=1)
    else:
        distances = cdist(X, X, "sqeuclidean")
        similarity = np.exp(-distances * (gamma or 1 / distances.mean()))
    root = np.sqrt(similarity.sum(axis=1))
    laplacian = np.eye(len(X)) - similarity / np.outer(root, root)
    trivial = root / np.linalg.norm(root)
    # Shifted to -1, the trivial eigenvector comes first even where the graph falls apart.
    values, vectors = np.linalg.eigh(laplacian - np.outer(trivial, trivial))
    used = n_clusters or len(set(y))
    scores = np.zeros(X.shape[1])
    for j in np.flatnonzero(np.ptp(X, axis=0)):
        weighted = root * X[:, j]
        cos2 = (weighted @ vectors / np.linalg.norm(weighted)) ** 2
        scores[j] = {
            "phi1": 1 - cos2[1:] @ values[1:],
            "phi2": 1 - cos2[1:] @ values[1:] / cos2[1:].sum(),
            "phi3": cos2[1:used] @ (2 - values[1:used]),
        }[criterion]
    return scores
