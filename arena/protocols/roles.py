"""The roles that a problem or a Protocol offers, and which of them a learner can take."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from arena.model.errors import Misfit, UsageError, suggestion
from arena.model.labelled import LabelledProblem
from arena.model.players import LEARNER_METHODS, NATURE_METHODS, OnlineLearner
from arena.model.protocol import defines
from arena.model.records import Params
from arena.players.adapters import is_adapter
from arena.players.calls import having, needs
from arena.players.constructors import Loaded, Rules
from arena.players.criteria import criteria, options_of
from arena.players.plugins import Plugin
from arena.protocols.criteria.audit import PAIR, Audit, AuditSetup, CriterionAuditSetup
from arena.protocols.criteria.setups import CriterionSetup
from arena.protocols.labelled.fitting import BatchSetup
from arena.protocols.labelled.sequences import OnlineSetup
from arena.protocols.learners import OnlinePlayer
from arena.protocols.setups import Role, Setup
from arena.protocols.statistical import InferenceSetup

_STYLES = {
    "online": ("oblivious", "online", "general"),
    "adaptive": ("adaptive",),
    "batch": ("batch", "general"),
}
"""For each value of `--protocol`, the kinds of Nature that play it, the fastest first."""
_SEQUENTIAL = ("oblivious", "online", "adaptive", "general")
_NOTES: dict[str, tuple[tuple[str, ...], type[Setup], tuple[str, ...]]] = {
    "online": (("T",), OnlineSetup, _SEQUENTIAL),
    "fit": (("m",), BatchSetup, _STYLES["batch"]),
    "estimate": (("m",), InferenceSetup, _STYLES["batch"]),
    "accepts": (("m", "eps"), InferenceSetup, _STYLES["batch"]),
    "distance": (("m",), InferenceSetup, _STYLES["batch"]),
    "statistical": (("m",), CriterionSetup, _STYLES["batch"]),
}
_DEFAULT_SIZES = {"T": 100, "m": 100, "runs": 10_000}


def roles_of(rules: Rules, protocol: str | None = None) -> dict[str, Role]:
    """The plain ones, and then each statistical one under each criterion."""
    if rules.methods is not None:
        if protocol is not None:
            raise UsageError(f"{rules.name} is a protocol itself. Leave out --protocol.")
        is_audit = issubclass(rules.factory, Audit)
        sizes = ("runs",) if is_audit else ("T",) * defines(rules.factory, "round")
        kind = AuditSetup if is_audit else Setup
        return {"protocol": Role("protocol", rules.methods, sizes, kind, {"general": ()})}
    if protocol is not None and protocol not in _STYLES:
        raise UsageError(f"There is no protocol {protocol!r}. {suggestion(protocol, _STYLES)}")
    roles = {}
    for name in rules.family.roles:
        sizes, setup, styles = _NOTES[name]
        if protocol is None or _STYLES[protocol][0] in styles:
            methods = {s: NATURE_METHODS[s] for s in (_STYLES[protocol] if protocol else styles)}
            needed = LEARNER_METHODS.get(name) or (rules.factory.method,)
            roles[name] = Role(name, needed, sizes, setup, methods)
    if not roles:
        raise UsageError(f"{rules.name} cannot be played under the {protocol} protocol.")
    under = (
        _under(role, name) for role in roles.values() if "m" in role.sizes for name in criteria()
    )
    # A learner that fits several is held to the one that asks most of it.
    ordered = sorted(under, key=lambda role: (role.setup.is_audit, -len(role.methods)))
    return roles | {role.name: role for role in ordered}


def _under(role: Role, name: str) -> Role:
    criterion = criteria()[name]
    is_audit = issubclass(criterion, Audit)
    moves = (PAIR,) if is_audit else criterion.moves
    return Role(
        f"{role.name}/{name}",
        criterion.methods or role.methods,
        role.sizes + ("runs",) * is_audit,
        CriterionAuditSetup if is_audit else CriterionSetup,
        {**{move: (move,) for move in moves}, "general": NATURE_METHODS["general"]},
        options_of(criterion),
        criterion.selected_by,
    )


def open_roles(rules: Rules, protocol: str | None, named: Collection[str]) -> list[Role]:
    """Those that the parameters admit. One that would ignore a criterion is not among them."""
    roles = roles_of(rules, protocol).values()
    selected = {role.selected_by for role in roles} & set(named) - rules.wanted
    return [
        role
        for role in roles
        if role.selected_by in (None, *selected)
        and (role.setup.is_audit or selected <= {*role.reads})
    ]


def unselected(
    rules: Rules,
    role: Role,
    named: Collection[str],
    read: Collection[str],
    natures: Collection[str],
) -> Iterator[str]:
    """Warnings about a criterion's parameters that were given without the one that selects it.

    Where nobody can have meant anything else by them, this raises `UsageError` instead.
    """
    for other in roles_of(rules).values() if "m" in role.sizes else ():
        if other.selected_by and other.selected_by not in {*named, *rules.wanted}:
            for name in sorted({*other.options} & {*named} - {*rules.wanted, *natures}):
                text = (
                    f"{name} leaves the sample as it is, unless you give -p {other.selected_by}=..."
                )
                if name not in read or role.setup.is_written:
                    raise UsageError(text)
                yield text


def fitting_roles(
    learner: Loaded, rules: Rules, protocol: str | None, named: Collection[str]
) -> list[Role]:
    """The roles that the learner can take, first the one that the parameters' names point to."""
    offered = open_roles(rules, protocol, named)
    roles = [r for r in offered if learner.is_unbound or having(learner.factory, r.methods)]
    if not roles:
        under = f" under the {protocol} protocol" if protocol else ""
        wanted = needs(r.methods for r in offered if r.selected_by or "/" not in r.name)
        raise Misfit(
            f"{learner.name} does not fit {rules.name}{under}: it needs {wanted}."
            f"{learner.plugin.advice}"
        )
    if is_adapter(learner.factory):
        roles.reverse()
    roles.sort(key=lambda role: not set(role.sizes) & set(named))
    return sorted(roles, key=lambda role: role.setup.is_audit != ("runs" in named))


def agree(roles: list[Role], nature: Loaded) -> tuple[Role, str]:
    """The first of the roles that this Nature can face, and its style there."""
    for role in roles:
        with contextlib.suppress(Misfit):
            return role, role.style_of(nature)
    return roles[0], roles[0].style_of(nature)


def default_sizes(role: Role, named: Collection[str]) -> dict[str, int]:
    return {n: size for n, size in _DEFAULT_SIZES.items() if n in role.sizes and n not in named}


def build_learner(
    learner: object,
    *,
    problem: LabelledProblem,
    rng: np.random.Generator,
    params: Params | None = None,
    options: Mapping[str, Any] | None = None,
) -> OnlineLearner:
    """Another plugin as a fresh online learner, for a learner that wraps one.

    It is built as the engine would build it, speaks the problem's labels, and has its answers
    checked. `params` add to the problem's own. Its attribute `rng` is the wrapped learner's
    generator, or None if that learner takes none.
    """
    loaded, methods = _loaded(learner, tuple((options or {}).items())), LEARNER_METHODS["online"]
    if not having(loaded.factory, methods):
        raise Misfit(f"{loaded.name} does not fit {problem.name}: it needs {needs([methods])}.")
    spec = loaded.at(problem, {**problem.params, **(params or {})})
    return OnlinePlayer(spec, problem, int(rng.integers(2**62)))


@functools.lru_cache(maxsize=16)
def _loaded(learner: object, options: tuple[tuple[str, Any], ...]) -> Loaded:
    return Loaded(Plugin.of("learner", learner, dict(options)))
