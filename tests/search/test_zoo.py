"""The numbered mutants and a short run on the decoys. benchmarks/zoo.py runs the whole zoo."""

import re

import pytest

import arena
from zoo import all_cases, assert_survives

CASES = all_cases()
# 20 needs a far larger budget, and 31 a real worker: tests/runtime/test_isolation.py has hangs.
MUTANTS = [c for c in CASES if re.match(r"(?!20|31)\d+:", c.name)]
FAULTS = [c for c in CASES if c.verdict == "fault" and not re.match(r"\d+:", c.name)]
DECOYS = [c for c in CASES if c.verdict == "not-refuted"]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def test_all_34_mutants_are_there():
    numbers = {int(found[1]) for c in CASES if (found := re.match(r"(\d+):", c.name))}
    assert numbers == set(range(1, 35))


@each(MUTANTS + FAULTS)
def test_a_wrong_learner_gets_its_verdict_and_its_file_replays(case, in_process):
    result = case.fuzz(out="found")
    assert result.verdict == case.verdict and case.says in result.message
    if case.verdict == "refuted":
        assert arena.replay(result.counterexample).verdict == "refuted"


@each(DECOYS)
def test_a_decoy_is_not_refuted(case, in_process):
    assert_survives(lambda budget: case.fuzz(budget=budget))
