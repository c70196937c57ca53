import functools
import itertools
import math

import numpy as np
import pytest

import arena

pytestmark = pytest.mark.usefixtures("in_process")


def worst(learner, problem="monotone-conjunctions", budget=200_000, **params):
    return arena.worst(learner, problem=problem, params=params, budget=budget)


def test_the_worst_case_of_elimination_is_exactly_d_and_names_its_moves_and_horizon():
    case = worst("elimination", d=3)
    assert (case.value, case.exact, len(case.moves.y)) == (3, True, 3)
    assert "{0,1}^3" in case.scope and "any length" in case.scope


def test_a_short_match_caps_the_worst_case():
    case = worst("elimination", d=3, T=2)
    assert (case.value, case.exact) == (2, True)


def test_halving_is_strictly_worse_than_soa_on_the_textbook_class():
    rows = ["0000", "1000", "0100", "1100", "1010", "0110", "1001", "0111"]
    table = [list(map(int, row)) for row in rows]
    cases = [worst(learner, "finite", table=table) for learner in ("halving", "soa")]
    assert [(case.value, case.exact) for case in cases] == [(3, True), (2, True)]


def test_a_class_too_large_to_exhaust_gives_a_lower_bound():
    case = worst("elimination", budget=20_000, d=12)
    assert (case.value, case.exact) == (12, False) and "≥ 12" in str(case)


def test_a_learner_that_repeats_a_mistake_for_ever_is_unbounded(student):
    case = worst(student(first="return"), d=2)
    assert (case.unbounded, case.value, case.loop) == (True, math.inf, 1)


def test_a_learner_that_only_takes_long_to_learn_is_not_unbounded(student):
    slow = "self.wrong = getattr(self, 'wrong', 0) + (y > x[0]); y = y and self.wrong >= 70"
    case = worst(student(first=slow), budget=20_000, d=1)
    assert (case.unbounded, case.value) == (False, 70)


def test_the_worst_case_of_a_learner_with_coins_is_never_exact():
    assert not worst("follow-the-perturbed-leader", "experts", budget=5000, N=2, T=2).exact


def test_a_learner_that_shares_state_has_no_worst_case(student):
    path = student(first="self.kept = Learner.shared = getattr(Learner, 'shared', self.kept)")
    with pytest.raises(arena.Fault, match="shares state"):
        worst(path, d=3)


def test_the_worst_regret_of_hedge_is_that_of_backward_induction():
    T = 10
    eta = math.sqrt(8 * math.log(2) / T)

    @functools.cache
    def most(rounds, *totals):
        if not rounds:
            return -min(totals)
        weights = np.exp(-eta * np.array(totals))
        return max(
            weights @ losses / weights.sum() + most(rounds - 1, *np.add(totals, losses).tolist())
            for losses in itertools.product((0, 1), repeat=2)
        )

    case = worst("hedge", "experts", budget=40_000, N=2, T=T)
    assert most(T, 0, 0) - 1e-9 <= case.value <= math.sqrt(T * math.log(2) / 2)
