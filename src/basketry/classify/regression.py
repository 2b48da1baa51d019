"""A ridge logistic regression on which rules fire, fitted by Newton's method.

Two classes need one score, the log odds of the second. More classes have a score each. Rows in
which the same rules fire form a *group*, and the fit looks only at those.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from basketry.classify.columns import Conjunction
from basketry.classify.examples import Examples
from basketry.kernels.classify.conditions import RIDGE, add_by_group
from basketry.runtime.arrays import Array

_INTERCEPT_RIDGE = 0.01  # It keeps the score of a class with no rows finite.
_CONVERGED = 0.1  # A step that is expected to gain less than this is the last.
_MOST_STEPS = 30


def log_probabilities(scores: Array) -> Array:
    """By class and row, from the scores by row."""
    if len(scores) == 1:
        scores = np.vstack([np.zeros_like(scores), scores])
    scores = scores - scores.max(axis=0)
    logs: Array = scores - np.log(np.exp(scores).sum(axis=0))
    return logs


@dataclass(frozen=True, eq=False)
class Regression:
    examples: Examples
    rules: tuple[Conjunction, ...]
    groups: Array
    """By row."""
    fires: Array
    """By rule and group, 1 or 0. The intercept comes first, as a rule that always fires."""
    counts: Array
    """The weight of each class in each group."""
    coefficients: Array
    """By score and rule."""
    ridge: float

    @classmethod
    def without_rules(cls, examples: Examples, ridge: float) -> Self:
        groups = np.zeros(len(examples.classes), np.int64)
        counts = _counts(examples, groups, examples.weights)
        start = np.zeros((1 if len(counts) == 2 else len(counts), 1))
        return cls(examples, (), groups, np.ones((1, 1)), counts, start, ridge)._fitted()

    def with_rule(self, rule: Conjunction) -> Self:
        halves = 2 * self.groups + self.examples.firing(rule)
        present = np.bincount(halves) > 0
        groups = (present.cumsum() - 1)[halves]
        before, firing = np.divmod(np.flatnonzero(present), 2)
        return type(self)(
            self.examples,
            (*self.rules, rule),
            groups,
            np.vstack([self.fires.take(before, axis=1), firing]),
            _counts(self.examples, groups, self.examples.weights),
            np.pad(self.coefficients, [(0, 0), (0, 1)]),
            self.ridge,
        )._fitted()

    def without_rule(self, at: int) -> Self:
        fires = np.delete(self.fires, at + 1, axis=0)
        patterns = np.ascontiguousarray(np.packbits(fires > 0, axis=0).T)
        as_bytes = patterns.view((np.void, patterns.shape[1])).ravel()
        _, firsts, merged = np.unique(as_bytes, return_index=True, return_inverse=True)
        groups = merged[self.groups]
        # The other rules start by standing in for it as well as they can.
        column = self._inverses[:, at + 1]
        start = self.coefficients - column * (self.coefficients / column)[:, [at + 1]]
        return type(self)(
            self.examples,
            self.rules[:at] + self.rules[at + 1 :],
            groups,
            fires.take(firsts, axis=1),
            _counts(self.examples, groups, self.examples.weights),
            np.delete(start, at + 1, axis=1),
            self.ridge,
        )._fitted()

    def with_ridge(self, ridge: float) -> Self:
        return self if ridge == self.ridge else replace(self, ridge=ridge)._fitted()

    def has_redundant_rule(self) -> bool:
        """Whether the others could do exactly what one of them does."""
        return bool(np.linalg.matrix_rank(self.fires @ self.fires.T) < len(self.fires))

    def loss_in(self, weights: Array) -> float:
        """The log loss of the same rows with other weights."""
        return -float(np.vdot(_counts(self.examples, self.groups, weights), self._logs))

    @cached_property
    def objective(self) -> float:
        penalty = (self._ridges * self.coefficients**2).sum() / 2
        return float(penalty - np.vdot(self.counts, self._logs))

    @cached_property
    def derivatives(self) -> Array:
        """As in `kernels.classify.conditions`."""
        weights, chances = self.examples.weights, self._chances.take(self.groups, axis=1)
        scored = np.arange(self.examples.class_count)[-len(chances) :, None]
        gradients = weights * (chances - (self.examples.classes == scored))
        return np.stack([gradients, weights * chances * (1 - chances)], axis=-1)

    @cached_property
    def curvatures(self) -> Array:
        """By score, in all the rows."""
        curvatures: Array = self.derivatives[..., 1].sum(axis=1)
        return curvatures

    def gain(self, rows: Array) -> float:
        """What a rule for these rows would gain, if all the others adapted to it."""
        sums = np.zeros((len(self.coefficients), 2, self.fires.shape[1]))
        add_by_group(rows, self.groups, self.derivatives, sums)
        shared = sums[:, 1] @ self.fires.T
        explained = np.einsum("si,sij,sj->s", shared, self._inverses, shared)
        return float((sums[:, 0].sum(axis=1) ** 2 / (shared[:, 0] - explained + RIDGE)).sum())

    @cached_property
    def _logs(self) -> Array:
        return log_probabilities(self.coefficients @ self.fires)

    @cached_property
    def _chances(self) -> Array:
        """By score and group: the probability of the score's class."""
        chances: Array = np.exp(self._logs[-len(self.coefficients) :])
        return chances

    @cached_property
    def _ridges(self) -> Array:
        return np.array([_INTERCEPT_RIDGE] + [self.ridge] * len(self.rules))

    @cached_property
    def _inverses(self) -> Array:
        """By score: the inverse of the Hessian of its own coefficients."""
        curvatures = self.counts.sum(axis=0) * self._chances * (1 - self._chances)
        roots = (self.fires * own for own in np.sqrt(curvatures))
        hessians = np.array([root @ root.T for root in roots])
        return np.linalg.inv(hessians + np.diag(self._ridges))

    def _fitted(self) -> Self:
        model = self
        for _ in range(_MOST_STEPS):
            step, expected = model._newton_step()
            moved = replace(model, coefficients=model.coefficients - step)
            if expected < _CONVERGED:
                return moved
            while moved.objective > model.objective:
                step /= 2
                moved = replace(model, coefficients=model.coefficients - step)
            model = moved
        return model

    def _newton_step(self) -> tuple[Array, float]:
        """By conjugate gradients, since the whole Hessian of many classes would be large."""
        sizes, chances, shape = self.counts.sum(axis=0), self._chances, self.coefficients.shape
        errors = sizes * chances - self.counts[-len(chances) :]
        gradient = (errors @ self.fires.T + self._ridges * self.coefficients).ravel()

        def times_hessian(flat: Array) -> Array:
            change = chances * (flat.reshape(shape) @ self.fires)
            change -= chances * change.sum(axis=0)
            product: Array = (sizes * change) @ self.fires.T + self._ridges * flat.reshape(shape)
            return product.ravel()

        def times_inverses(flat: Array) -> Array:
            product: Array = self._inverses @ flat.reshape(*shape, 1)
            return product.ravel()

        hessian, inverses = (
            LinearOperator((gradient.size,) * 2, times, dtype=float)
            for times in (times_hessian, times_inverses)
        )
        step, _ = cg(hessian, gradient, rtol=0.01, M=inverses)
        return step.reshape(shape), float(step @ gradient)


def _counts(examples: Examples, groups: Array, weights: Array) -> Array:
    size = groups.max() + 1
    cells = examples.classes * size + groups
    return np.bincount(cells, weights, examples.class_count * size).reshape(-1, size)
