"""Two strong rivals of the recommender, written from their papers' formulas.

Each takes a 0/1 matrix of baskets by items, and gives a matrix of weights from item to item.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

PENALTIES = 3, 10, 30, 100, 300, 1000
WALKS = [(alpha, beta) for alpha in (0.5, 1) for beta in (0, 0.15, 0.3, 0.6)]
_NEIGHBOURS, _BLOCK = 500, 1000


def matrix(lists):
    cells = np.ones(len(lists.codes), np.float32)
    return sparse.csr_array((cells, lists.codes, lists.offsets), (len(lists), len(lists.table)))


def ease(baskets, penalty):
    """Steck (2019): a ridge regression of each item on all the others, by one inversion."""
    gram = (baskets.T @ baskets).toarray(order="F")
    gram[np.diag_indices_from(gram)] += penalty
    factor, _ = lapack.spotrf(gram, overwrite_a=True)
    inverse, _ = lapack.spotri(factor, overwrite_c=True)  # Only its upper half.
    scales = -1 / inverse.diagonal()
    for at in range(0, len(inverse), _BLOCK):
        inverse[at:, at : at + _BLOCK] += inverse[at : at + _BLOCK, at:].T
    weights = inverse.T
    weights *= scales
    np.fill_diagonal(weights, 0)
    return weights


def rp3beta(baskets, walk):
    """Paudel and others (2016): a walk from item to basket to item, less a bias to the popular."""
    alpha, beta = walk
    sizes, counts = (np.maximum(1, baskets.sum(axis)) for axis in (1, 0))
    steps = baskets.T @ sparse.diags_array(sizes**-alpha) @ baskets
    weights = (
        sparse.diags_array(counts**-alpha) @ steps @ sparse.diags_array(counts**-beta)
    ).tocsr()
    weights.setdiag(0)
    for row in np.split(weights.data, weights.indptr[1:-1]):
        row[np.argsort(-row)[_NEIGHBOURS:]] = 0
    weights.eliminate_zeros()
    return weights


def hits(weights, carts, hidden, k=5):
    """For each cart, whether the hidden item is among the best k. Ties go to the lower code."""
    found = []
    for at in range(0, len(hidden), _BLOCK):
        some, wanted = carts[at : at + _BLOCK], hidden[at : at + _BLOCK, None]
        scores = some @ weights
        scores = scores.toarray() if sparse.issparse(scores) else scores
        scores[some.nonzero()] = -np.inf
        own, earlier = np.take_along_axis(scores, wanted, 1), np.arange(scores.shape[1]) < wanted
        ahead = np.count_nonzero((scores > own) | ((scores == own) & earlier), axis=1)
        found.append((ahead < k) & (wanted[:, 0] >= 0))
    return np.concatenate(found)
