"""Counterexamples in words: the examples, the target, and what changed in the learner."""

from __future__ import annotations

import reprlib
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.claims.display import number
from arena.claims.verdicts import Story
from arena.model.distributions import FiniteDistribution
from arena.model.errors import Fault, Undecided
from arena.model.labelled import LabelledProblem
from arena.model.numbers import Array, Interval
from arena.model.problem import Problem
from arena.model.records import Moves
from arena.protocols.copies import Uncopyable, snapshot
from arena.protocols.learners import OnlineSeat
from arena.protocols.seats import Setup
from arena.search.jobs import Case, Strategy
from arena.search.repeats import blocks

_ROWS = 40


def show_input(x: Array) -> str:
    if x.dtype.kind == "i" and len(x) > 1 and x.min() >= 0 and x.max() <= 1:
        if len(x) <= 40:
            return "".join(map(str, x.tolist()))
        common = int(2 * x.sum() > len(x))
        others = [f"x{j + 1}" for j in np.flatnonzero(x != common)]
        more = f" and {len(others) - 6} more" if len(others) > 6 else ""
        return f"all {common}" + (f" but {', '.join(others[:6])}{more}" if others else "")
    words = [f"{each:.9g}" if len(x) == 1 else f"{each:.4g}" for each in x[:6].tolist()]
    words = [str(x[0])] if x.dtype.kind == "i" and len(x) == 1 else words
    return words[0] if len(x) == 1 else f"({', '.join(words)}{', …' * (len(x) > 6)})"


def show_moves(moves: Moves) -> str:
    """As in `(10→1 01→0)×20`."""
    parts = []
    for start, period, times in (found := blocks(moves))[:12]:
        rows = range(start, start + period)
        text = " ".join(f"{show_input(moves.X[t])}→{number(moves.y[t])}" for t in rows)
        parts.append(f"({text})×{times}" if times > 1 else text)
    return " ".join(parts) + " …" * (len(found) > 12)


def tell_sequence(
    setup: Setup, moves: Moves, seed: int, witness: object, *, hangs: bool = False
) -> Story:
    """Plays the moves again, to watch the learner. A last round that `hangs` is not played."""
    assert isinstance(setup.problem, LabelledProblem)
    shown, found = set(), blocks(moves)
    for start, period, times in found:
        end = start + period * times
        shown |= {*range(start, min(end, start + 2 * period)), *range(end - period, end)}
    if len(shown) > _ROWS:
        shown = {*sorted(shown)[: _ROWS * 2 // 3], *sorted(shown)[-_ROWS // 3 :]}
    rows = list(_rounds(setup, setup.problem, moves, seed, shown, hangs))
    repeats = any(block.times * block.period > 3 for block in found)
    return Story(
        target=None if witness is None else str(witness),
        summary=f"moves: {show_moves(moves)}" if repeats else "",
        columns=("round", "x", "predicted", "label", ""),
        rows=tuple(rows),
    )


def _rounds(
    setup: Setup, problem: LabelledProblem, moves: Moves, seed: int, shown: set[int], hangs: bool
) -> Iterator[tuple[str, ...]]:
    learner, last = None, len(moves.y) - 1
    for t, (x, y) in enumerate(zip(moves.X, moves.y.tolist(), strict=True)):
        predicted, remark = "", "the learner failed here"
        try:
            if not (hangs and t == last):
                learner = learner or OnlineSeat(setup.learner, problem, seed)
                before = _attributes(learner.player) if t in shown else {}
                prediction = learner.predict(x)
                predicted = number(prediction)
                learner.update(x, y)
                if t in shown:
                    remark = _remark(problem, prediction, y, before, _attributes(learner.player))
        except (Fault, Undecided):
            yield str(t + 1), show_input(x), predicted, number(y), remark
            return
        if t in shown:
            yield str(t + 1), show_input(x), predicted, number(y), remark
        elif t - 1 in shown:
            yield "…", "", "", "", ""


def _remark(
    problem: LabelledProblem,
    prediction: float,
    y: float,
    before: dict[str, tuple[bytes, str]],
    after: dict[str, tuple[bytes, str]],
) -> str:
    changed = [name for name, state in after.items() if state != before.get(name)]
    changes = "; ".join(f"{name} = {after[name][1]}" for name in changed[:3])
    if isinstance(problem.predictions, Interval):
        return changes
    if prediction == y:
        return f"right; {changes}" if changes else ""
    return f"mistake; {changes}" if changes else "mistake, and the learner did not change"


def _attributes(player: object) -> dict[str, tuple[bytes, str]]:
    """Each attribute's exact state, and a short form of it."""
    slots = (name for owner in type(player).__mro__ for name in getattr(owner, "__slots__", ()))
    found = {}
    for name in dict.fromkeys([*getattr(player, "__dict__", {}), *slots]):
        value = getattr(player, name, None)
        if not name.startswith("__") and not isinstance(value, Problem | np.random.Generator):
            try:
                found[name] = snapshot(value), _short(value)
            except Uncopyable:
                found[name] = b"", _short(value)
    return found


def _short(value: Any) -> str:
    if _is_vector(value):
        return show_input(value.astype(np.int64) if value.dtype.kind == "b" else value)
    if isinstance(value, float | np.number):
        return f"{value:.6g}"
    return textwrap.shorten(_Brief().repr(value), 80, placeholder=" …")


class _Brief(reprlib.Repr):
    """Shows numpy's values inside a container as they are shown outside one."""

    def repr_instance(self, x: Any, level: int) -> str:
        if _is_vector(x):
            return _short(x)
        return super().repr_instance(x.item() if isinstance(x, np.generic) else x, level)


def _is_vector(value: Any) -> bool:
    is_row = isinstance(value, np.ndarray) and value.ndim == 1
    return is_row and value.size > 0 and value.dtype.kind in "bif"


def tell_instance(case: Case, witness: object, sample: Moves | None = None) -> Story:
    target = None if witness is None else str(witness)
    if isinstance(case, Strategy):
        return Story(target=target, summary=f"Nature: {case.nature.name}")
    if isinstance(case, Moves):
        return Story(target=target, summary=f"moves: {show_moves(case)}")
    if isinstance(case, FiniteDistribution):
        heavy = np.argsort(-case.weights, kind="stable")[:12]
        rows = [(show_input(case.X[i]), number(case.y[i]), f"{case.weights[i]:.7g}") for i in heavy]
        if len(case.y) > 12:
            rows.append((f"{len(case.y) - 12} more", "", f"{1 - case.weights[heavy].sum():.4g}"))
        summary = f"sample: {show_moves(sample)}" if sample else ""
        return Story(
            target=target, summary=summary, columns=("x", "label", "probability"), rows=tuple(rows)
        )
    text = np.array2string(case, precision=4, threshold=24, edgeitems=6, max_line_width=96)
    return Story(summary=f"distribution{f' ({target})' if target else ''}: {text}")
