"""Cases that hold a wrong learner to the very claim that a built-in carries."""

import arena
from zoo import Case

CARRIED = {entry.name: entry.claims for entry in arena.installed().learners}
CASES = []


def twin(name, learner, of, index=0, verdict="refuted", params=(), **more):
    claim = CARRIED[of][index]
    params = dict(claim.params or {}) | dict(params)
    return Case(
        name, learner, claim.problem, claim.text, verdict, params=params, where=claim.where, **more
    )
