"""All that programs may rely on is listed in surface.txt. Lines may be added, and never removed.

`python tests/test_surface.py` rewrites the list.
"""

import inspect
from pathlib import Path

import attrs
import typer

import arena
import arena.strategies
import arena.testing
from arena.analyses.complexity import SampleComplexity, SamplePoint
from arena.analyses.constants import WorstCases
from arena.analyses.dimensions import Dimensions
from arena.analyses.growth import Growth
from arena.analyses.thresholds import Reading
from arena.analyses.worst import WorstCase
from arena.claims.evidence import Evidence
from arena.claims.verdicts import Approach, Coverage, Story
from arena.cli import app
from arena.experiments.installed import Installed
from arena.experiments.scenarios import Assertion, Settings
from arena.grading.grades import Grade, Gradebook, Mark
from arena.grading.rubric import Item, Override, RubricFile
from arena.model.players import LEARNER_METHODS, NATURE_METHODS
from arena.model.records import Transcript
from arena.players.catalogue import Entry
from arena.report.sections import FigureSettings
from arena.report.standings import Point, Standing

LIST = Path(__file__).with_name("surface.txt")
# Their fields are attributes of results, keys of JSON, or keys of scenarios.
RECORDS = (Evidence, Approach, Coverage, Story, Growth, SampleComplexity, SamplePoint, Installed)
RECORDS += (Assertion, Settings, Transcript, Point, Standing, Entry, Dimensions, WorstCase)
RECORDS += (WorstCases, Reading, FigureSettings, RubricFile, Item, Override, Gradebook, Grade, Mark)
UNLISTED = {Mark: ("conditions", "counterexample")}


def arguments(name, function, private=()):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        how = "keyword" if each.kind >= each.KEYWORD_ONLY else f"position {place}"
        if each.name != "self" and each.name not in private:
            yield f"{name}({each.name}) {how}" + ", optional" * (each.default is not each.empty)


def members(name, kind):
    yield name
    if "__init__" in vars(kind) and not getattr(kind, "_is_protocol", False):
        private = [n[1:] for n in inspect.get_annotations(kind) if n.startswith("_")]
        yield from arguments(name, kind.__init__, private * attrs.has(kind))
    for member in {*vars(kind), *inspect.get_annotations(kind)}:
        if not member.startswith("_"):
            value = vars(kind).get(member)
            dotted = f"{name}.{member}"
            yield from arguments(dotted, value) if inspect.isfunction(value) else [dotted]


def surface():
    for module in arena, arena.testing, arena.strategies:
        for name in module.__all__:
            thing, dotted = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isfunction(thing):
                yield from arguments(dotted, thing)
            elif inspect.isclass(thing) and thing.__module__.startswith("arena"):
                yield from members(dotted, thing)
            else:
                yield dotted
    for record in RECORDS:
        yield from (
            f"field {record.__name__}.{name}"
            for name in attrs.fields_dict(record)
            if name[0] != "_" and name not in UNLISTED.get(record, ())
        )
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)
    for side, kinds in ("learner", LEARNER_METHODS), ("nature", NATURE_METHODS):
        yield from (f"{side} methods {' '.join(methods)}" for methods in kinds.values())


def test_the_public_surface_is_what_was_promised():
    """An argument that has become optional still keeps its first promise."""
    now, promised = set(surface()), set(LIST.read_text().splitlines())
    assert now <= promised <= now | {line.removesuffix(", optional") for line in now}


if __name__ == "__main__":
    LIST.write_text(
        "".join(f"{line}\n" for line in sorted({*surface(), *LIST.read_text().splitlines()}))
    )
