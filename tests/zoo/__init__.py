"""Wrong learners, false claims and correct decoys, each with the verdict that it deserves.

Every module of this package lists its own in `CASES`.
"""

import importlib
import pkgutil

import attrs

import arena


@attrs.frozen
class Case:
    name: str
    learner: object
    """A registered name, or a plain class at the top level of a zoo module."""
    problem: str
    claim: str
    verdict: str
    params: dict = attrs.field(factory=dict, kw_only=True)
    where: str | None = attrs.field(default=None, kw_only=True)
    options: dict = attrs.field(factory=dict, kw_only=True)
    budget: int | None = attrs.field(default=None, kw_only=True)
    """Only for a case that the default budget is not expected to settle."""
    says: str = attrs.field(default="", kw_only=True)
    """Words that the message of a fault must hold."""

    def fuzz(self, **overrides):
        arguments = {
            "problem": self.problem,
            "claim": self.claim,
            "params": self.params,
            "where": self.where,
            "options": self.options,
            "out": None,
            **({"budget": self.budget} if self.budget else {}),
        }
        (result,) = arena.fuzz(self.learner, **arguments | overrides).results
        return result


def all_cases():
    modules = (importlib.import_module(f"zoo.{m.name}") for m in pkgutil.iter_modules(__path__))
    return [case for module in modules for case in module.CASES]
