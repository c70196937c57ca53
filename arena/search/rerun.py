"""Playing a counterexample again. Done in a fresh process, this alone makes a refutation."""

from __future__ import annotations

import itertools
from typing import Any

import attrs

from arena.claims.claim import Always, OnAverage
from arena.claims.display import number
from arena.claims.evidence import Evidence
from arena.claims.expressions import Condition
from arena.claims.parameters import show_params
from arena.claims.verdicts import Result
from arena.model.distributions import FiniteDistribution
from arena.model.errors import BrokenPromise, Fault, Undecided, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.numbers import is_fine_grained
from arena.model.records import Moves, join
from arena.protocols.matches import learner_roles
from arena.protocols.referee import read_examples
from arena.runtime.playing import only_point
from arena.search.batches import judge
from arena.search.bench import Bench
from arena.search.jobs import Counterexample, Found
from arena.search.repeats import symbols
from arena.search.stage import Rung, Stage
from arena.search.stories import tell_instance, tell_sequence
from arena.search.trials import Trials

_AUDITS = 3


def rerun(example: Counterexample) -> Result:
    job = example.job
    try:
        stage = Stage(job, example.role)
        learner_roles(
            job.learner.name, stage.learner.factory, job.problem.name, [example.role], None
        )
        if stage.open or stage.elastic or example.role not in stage.scope.ranges:
            raise UsageError(f"The counterexample lacks {', '.join(stage.open) or 'its length'}.")
        rung = stage.rung(only_point(stage.scope.grid))
        example = attrs.evolve(example, params=rung.setup.params)
        if isinstance(example.case, Moves) and example.trials is None:
            return _sequence(stage, rung, example)
        return _instance(stage, rung, example)
    except Fault as fault:
        return job.faulted(fault, params=example.params)
    except BrokenPromise as error:
        illegal = Fault("nature", f"The counterexample is not legal: {error}.")
        return job.faulted(illegal, params=example.params)
    except Undecided as error:
        raise UsageError(f"The counterexample cannot be judged: {error}.") from None


def _at(example: Counterexample, hidden: str = "") -> str:
    shown = show_params({name: value for name, value in example.params.items() if name != hidden})
    return f"at {shown}: " if shown else ""


def _sides(claim: Always, measures: Any, broken: bool) -> str:
    value, bound = claim.sides(measures)
    words = [number(each) for each in (value, bound)]
    if words[0] == words[1] and value != bound:
        words = [repr(value), repr(bound)]
    sign = "against" if not broken else ">" if value > bound else "≥"
    if all(not c.small.names and c.large.names for c in claim.condition.comparisons):
        # The measure comes first, also when the claim bounds it from below.
        words, sign = words[::-1], {">": "<", "≥": "≤"}.get(sign, sign)
    return f"{words[0]} {sign} {words[1]}"


def _sequence(stage: Stage, rung: Rung, example: Counterexample) -> Result:
    bench = Bench(stage, rung)
    moves = read_examples(bench.problem, example.case)
    rounds = len(moves.y)
    if rounds > example.params["T"]:
        raise BrokenPromise(f"it has {rounds} rounds, but T is {example.params['T']}")
    witness = bench.problem.witness(bench.problem.step(bench.problem.start(), *moves))
    details: dict[str, Any] = {"params": example.params, "rounds": rounds}
    try:
        reading = bench.replay(moves, example.seed)
    except Fault as fault:
        assert fault.moves is not None
        story = tell_sequence(
            rung.setup, fault.moves, example.seed, witness, hangs=fault.cause == "hang"
        )
        return stage.job.faulted(fault, story=story, **details)
    details["story"] = tell_sequence(rung.setup, moves, example.seed, witness)
    at = _at(
        example, "T" * ("T" not in stage.scope.statement.names and rounds == example.params["T"])
    )
    if reading.broken_at is None:
        judged = isinstance(rung.statement, Always) and len(bench.whole(moves).y) == rounds
        sides = _sides(bench.claim, reading.measures, False) if judged else "no fault"
        return stage.job.result(
            "not-refuted", f"survives this counterexample {at}{sides}", **details
        )
    details["rounds"] = reading.broken_at
    message = f"{at}{_sides(bench.claim, reading.measures, True)} after {reading.broken_at:,} round"
    message += "s" * (reading.broken_at > 1)
    return stage.job.result("refuted", message, numerical=is_fine_grained(moves.X), **details)


def _instance(stage: Stage, rung: Rung, example: Counterexample) -> Result:
    case, job = example.case, stage.job
    if isinstance(case, Moves) and len(case.y) != example.params["T"]:
        raise BrokenPromise(f"it has {len(case.y)} rounds, but T is {example.params['T']}")
    trials, sample = Trials(stage, rung, case), _checked_sample(rung, example)
    details: dict[str, Any] = {"params": example.params, "rounds": example.params.get("T")}
    try:
        if example.trials and example.alpha and isinstance(rung.statement, OnAverage):
            refuted, details["evidence"] = _confirm(
                trials, example.seed, example.trials, example.alpha
            )
            what = "probability" if isinstance(rung.statement.quantity, Condition) else "mean"
            message = f"{what} {_in_words(details['evidence'])}"
        else:
            judge(trials, example.seed, sample, audit=True)
            refuted, message = False, "no fault"
    except Found as found:
        if found.fault:
            return job.faulted(found.fault, story=tell_instance(case, None, sample), **details)
        refuted = True
    assert trials.last is not None
    if isinstance(rung.statement, Always):
        message = _sides(rung.statement, trials.last.measures, refuted)
    details["story"] = tell_instance(case, trials.last.witness, sample)
    if not refuted:
        message = f"survives this counterexample {_at(example)}{message}"
        return job.result("not-refuted", message, **details)
    numerical = isinstance(case, FiniteDistribution | Moves) and is_fine_grained(case.X)
    return job.result("refuted", _at(example) + message, numerical=numerical, **details)


def _checked_sample(rung: Rung, example: Counterexample) -> Moves | None:
    problem, case = rung.setup.problem, example.case
    if example.sample is None:
        return None
    if not (isinstance(problem, LabelledProblem) and isinstance(case, FiniteDistribution)):
        raise BrokenPromise("it has a sample, and no distribution to draw it from")
    sample, support = (
        read_examples(problem, example.sample),
        read_examples(problem, (case.X, case.y)),
    )
    names = symbols(join(support, sample))
    if len(sample.y) != example.params["m"] or names.max() > names[: len(support.y)].max():
        raise BrokenPromise("its sample is not m draws from its distribution")
    return sample


def _confirm(trials: Trials, seed: int, count: int, alpha: float) -> tuple[bool, Evidence]:
    """The same trials confirm the same learner. Another learner is given twice as many."""
    test = trials.test(alpha)
    for value in itertools.islice(trials.observations(seed, _AUDITS), 2 * count + 100):
        test.add(value)
        if test.refutes:
            break
    return test.refutes, test.evidence()


def _in_words(evidence: Evidence) -> str:
    low, high = evidence.interval
    return (
        f"{evidence.estimate:.4g}, in [{low:.4g}, {high:.4g}], against {evidence.bound:.4g}, "
        f"from {evidence.trials:,} fresh trials at α = {evidence.alpha:.2g}"
    )
