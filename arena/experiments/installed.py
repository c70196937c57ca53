"""`arena.installed`: the registered plugins and the bundled scenarios."""

from __future__ import annotations

import textwrap
from pathlib import Path

import attrs

from arena.claims.claim import Claim
from arena.claims.display import Printable, harmless
from arena.players.catalogue import Entry, entries


@attrs.frozen(kw_only=True, repr=False)
class Installed(Printable):
    learners: tuple[Entry, ...]
    natures: tuple[Entry, ...]
    problems: tuple[Entry, ...]
    scenarios: tuple[Entry, ...]

    def __str__(self) -> str:
        lines = []
        for title in "learners", "natures", "problems", "scenarios":
            lines += ["", title.capitalize()]
            for entry in getattr(self, title):
                about = f"BROKEN: {entry.error}" if entry.error else entry.summary
                arguments = f" ({', '.join(entry.arguments)})" if entry.arguments else ""
                lines.append(f"  {entry.name}{arguments}")
                lines += textwrap.wrap(
                    about, 100, initial_indent=" " * 6, subsequent_indent=" " * 6
                )
                lines += [f"      claims {_in_words(claim)}" for claim in entry.claims]
        return harmless("\n".join(lines[1:]))


def _in_words(claim: Claim) -> str:
    settings = {**(claim.params or {}), **(claim.options or {})}
    terms = [f"{name}={value}" for name, value in settings.items() if len(str(value)) < 120]
    terms += [claim.where] if claim.where else []
    problem = getattr(claim.problem, "__name__", claim.problem)
    return f"{claim.text} on {problem}" + (f", with {', '.join(terms)}" if terms else "")


def bundled_scenarios() -> dict[str, Path]:
    """A wheel holds them inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    folders = (package.parent / "scenarios", package / "scenarios")
    inside = folders[folders[1].is_dir()]
    return {path.stem: path for path in sorted(inside.glob("*.toml"))}


def installed() -> Installed:
    """Loads every plugin. One that is broken is listed with its error, and hides no other."""
    scenarios = (
        Entry(name=name, summary=path.read_text("utf-8").partition("\n")[0].lstrip("# "))
        for name, path in bundled_scenarios().items()
    )
    return Installed(
        learners=entries("learner"),
        natures=entries("nature"),
        problems=entries("problem"),
        scenarios=tuple(scenarios),
    )
