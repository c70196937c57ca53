"""Once a search has asked for a class's position, its table judges the examples."""

import itertools

import numpy as np
import pytest

import arena
from arena_plugins.concepts.conjunctions import MonotoneConjunctions
from arena_plugins.concepts.parities import Parities
from arena_plugins.concepts.thresholds import Thresholds


@pytest.mark.parametrize("problem", [MonotoneConjunctions(2), Parities(2), Thresholds(4)])
def test_the_table_allows_just_the_examples_that_some_concept_fits(problem):
    root = problem.start()
    problem.position(root)
    examples = list(itertools.product(problem.domain.points(), (0, 1)))
    for sequence in itertools.product(examples, repeat=3):
        X, y = map(np.array, zip(*sequence, strict=True))
        is_legal = any((each.predict(X) == y).all() for each in problem.concepts())
        try:
            state = root
            for t in range(3):
                state = problem.step(state, X[t : t + 1], y[t : t + 1])
        except arena.BrokenPromise:
            assert not is_legal
        else:
            assert is_legal and (state.witness.predict(X) == y).all()
            assert np.array_equal(state.examples.X, X)


def test_one_match_is_not_changed_by_what_a_search_asked_in_another():
    problem = Thresholds(4)
    problem.position(problem.start())
    assert problem.start().space is None


class Gapped(Thresholds):
    """No input may lie just after the threshold."""

    def agrees(self, concept, X, y):
        is_next = concept.predict(X - 1) != concept.predict(X - 2)
        return (concept.predict(X) == y) & ~is_next

    def consistent(self, X, y):
        return next((each for each in self.concepts() if self.agrees(each, X, y).all()), None)


def test_histories_with_one_version_space_differ_if_a_concept_rules_inputs_out():
    """The labels allow the thresholds 2 to 4. The input 4 rules out 3, and the input 5 also 4."""
    problem = Gapped(8)

    def after(state, *examples):
        x, y = np.array(examples).T
        return problem.step(state, x[:, None], y)

    wide = after(problem.start(), (1, 0), (4, 1))
    narrow = after(wide, (5, 1))
    assert problem.position(wide) != problem.position(narrow)
    assert after(wide, (2, 0)).witness.predict(np.array([[3], [4]])).tolist() == [0, 1]
    with pytest.raises(arena.BrokenPromise):
        after(narrow, (2, 0))
