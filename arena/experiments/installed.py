"""`arena.installed`: the registered plugins and the bundled scenarios."""

from __future__ import annotations

from pathlib import Path

import attrs

from arena.runtime.catalogue import Entry, entries


@attrs.frozen(kw_only=True)
class Installed:
    learners: tuple[Entry, ...]
    natures: tuple[Entry, ...]
    problems: tuple[Entry, ...]
    scenarios: tuple[Entry, ...]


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
