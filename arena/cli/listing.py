"""`arena list`."""

from __future__ import annotations

import textwrap

from arena.claims.claim import Claim
from arena.claims.display import harmless
from arena.cli import options as opt
from arena.cli.output import Answer
from arena.experiments.installed import installed
from arena.report.documents import plain


def list_plugins(json: opt.Json = False) -> Answer:
    """List the learners with their claims, the Natures, the problems and the bundled scenarios."""
    found, lines = installed(), []
    for title in "learners", "natures", "problems", "scenarios":
        lines += ["", title.capitalize()]
        for entry in getattr(found, title):
            about = f"BROKEN: {entry.error}" if entry.error else entry.summary
            arguments = f" ({', '.join(entry.arguments)})" if entry.arguments else ""
            lines.append(f"  {entry.name}{arguments}")
            lines += textwrap.wrap(about, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)
            lines += [f"      claims {_in_words(claim)}" for claim in entry.claims]
    return Answer(plain(found), harmless("\n".join(lines[1:])))


def _in_words(claim: Claim) -> str:
    settings = {**(claim.params or {}), **(claim.options or {})}
    terms = [f"{name}={value}" for name, value in settings.items() if len(str(value)) < 120]
    terms += [claim.where] if claim.where else []
    problem = getattr(claim.problem, "__name__", claim.problem)
    return f"{claim.text} on {problem}" + (f", with {', '.join(terms)}" if terms else "")
