"""`arena.worst`: the worst case at each point of a grid, its growth, and a claim beside it."""

from __future__ import annotations

import collections
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from arena.analyses.growth import Growth, growth
from arena.analyses.maximising import solve_horizons
from arena.analyses.worst import WorstCase, budget_and_overtime, reading
from arena.analyses.worst_jobs import worst_job
from arena.as_is.taking import as_it_is
from arena.basics.errors import UsageError
from arena.basics.numbers import Interval
from arena.basics.showing import number
from arena.claims.claim import Always, parse_claim
from arena.claims.conditions import Comparison
from arena.claims.display import Pictured, harmless, table
from arena.claims.parameters import show_params
from arena.compiled import compiled as with_numba
from arena.model.records import Params, pictures
from arena.players.calls import reporting_rules
from arena.players.constructors import Options, numbers_of
from arena.players.plugins import Plugin
from arena.players.rules import Rules
from arena.search.jobs import check_budget
from arena.workers.pool import DEFAULT_TIMEOUT, WorkerPool

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 1000


@attrs.frozen(kw_only=True, repr=False)
class WorstCases(Pictured):
    results: tuple[WorstCase, ...]
    growth: tuple[Growth, ...]
    """Of the values that were found, most of which are only lower bounds."""

    def plot(self) -> Figure:
        """The worst values against the parameter that varies most, as a Matplotlib figure."""
        figure: Figure = pictures("sweeps").of_worst_cases(self.results)
        return figure

    def __str__(self) -> str:
        first = self.results[0]
        columns = ["parameters", f"worst {first.measure}"]
        if first.bound is not None:
            columns += ["bound", "worst / bound"]
        lines = [table(columns, map(_row, self.results))]
        if not all(case.exact for case in self.results):
            lines.append(
                "A value after ≥ is the most that the search found. Nature may force more."
            )
        lines += [each.about(first.measure) for each in self.growth]
        body = "\n".join(lines).replace("\n", "\n  ")
        return harmless(f"WORST  {first.measure}  ({first.learner} on {first.problem})\n  {body}")


def _row(case: WorstCase) -> list[str]:
    row = [show_params(case.params), "unbounded" if case.unbounded else reading(case)]
    if case.bound is not None:
        has_ratio = case.bound and not case.unbounded
        row += [number(case.bound), f"{case.value / case.bound:.3f}" if has_ratio else ""]
    return row


@reporting_rules()
def worst(
    learner: object = None,
    *,
    problem: object,
    params: Params | None = None,
    options: Options | None = None,
    measure: str | None = None,
    claim: str | None = None,
    budget: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    jobs: int | None = None,
    compiled: bool = False,
    as_is: bool = False,
    bind: Mapping[str, str] | None = None,
) -> Any:
    """The largest `measure` found: by default regret where there is one, else mistakes.

    `measure` may be any expression. With a `claim` it is the claim's smaller side, and the other
    side is the `bound`. Without `T` the match may be of any length.

    Without a `budget` it takes 3,000,000 steps, and more if an exact answer is within reach.

    Returns a `WorstCase`; for several values of a parameter, `results` and their `growth`.
    Raises `Fault` if the learner breaks the contract.
    """
    plugin = as_it_is(Plugin.of("learner", learner, options), as_is, bind)
    rules, sides = Rules(Plugin.of("problem", problem)), _sides(claim, measure)
    budget, overtime = budget_and_overtime(budget)
    check_budget(budget)
    if math.prod(map(len, rules.grid(params).values.values())) > _MOST_POINTS:
        raise UsageError(
            f"The lists cross to more than the {_MOST_POINTS:,} points that `worst` takes."
        )
    listed = list(rules.grid(params).listed())
    points = [{**(params or {}), **point} for point in listed]
    bounds = [_bound(rules, point, sides) if sides else None for point in points]
    shared: dict[str, Any] = {"budget": budget, "overtime": overtime, "seed": seed}
    shared["compiled"] = with_numba if compiled else None
    shared["also_read"] = sides.large.names if sides else frozenset()
    work = [
        worst_job(plugin, rules.plugin, p, sides.small.text if sides else measure) for p in points
    ]
    with WorkerPool(jobs, timeout) as pool:

        def solved(series: list[int]) -> dict[int, WorstCase]:
            along = solve_horizons(pool, [attrs.evolve(work[i], **shared) for i in series])
            return dict(zip(series, along, strict=True))

        found = {i: case for each in pool.map(solved, _series(listed)) for i, case in each.items()}
    cases = tuple(attrs.evolve(found[i], bound=bound) for i, bound in enumerate(bounds))
    if len(cases) == 1:
        return cases[0]
    kept = [i for i, case in enumerate(cases) if 0 < case.value < math.inf]
    values = [cases[i].value for i in kept]
    fitted = growth([listed[i] for i in kept], values, [Interval(v, v) for v in values])
    return WorstCases(results=cases, growth=tuple(fitted))


def _series(points: Sequence[Params]) -> list[list[int]]:
    """The places of the points that differ only in T, the shortest first."""
    series = collections.defaultdict(list)
    for i in sorted(range(len(points)), key=lambda i: points[i].get("T", 0)):
        series[repr([value for name, value in points[i].items() if name != "T"])].append(i)
    return list(series.values())


def _sides(claim: str | None, measure: str | None) -> Comparison | None:
    if claim is None:
        return None
    statement = parse_claim(claim)
    if measure or not isinstance(statement, Always) or len(statement.condition.comparisons) > 1:
        raise UsageError('Give `worst` a measure, or else one inequality such as "regret <= 5".')
    return statement.condition.comparisons[0]


def _bound(rules: Rules, point: Params, sides: Comparison) -> float:
    grid = rules.grid(point)
    values = numbers_of(*rules.settle(grid, grid.only_point()), sides.large.names)
    if name := min(sides.large.names - values.keys(), default=None):
        raise UsageError(
            f"The bound reads {name}, which is no parameter here. Give -p {name}=..., or if it is "
            "a measure, move it to the other side."
        )
    return sides.large.value(values)
