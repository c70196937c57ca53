"""State a learning guarantee; arena tries to break it. This is the whole public API."""

from arena.claims.claim import Claim
from arena.claims.verdicts import Findings, Result
from arena.data.tables import read_numbers
from arena.experiments.complexity import samples
from arena.experiments.installed import installed
from arena.experiments.running import run
from arena.model.concepts import Concept, ConceptClass
from arena.model.distributions import FiniteDistribution, Sample, total_variation
from arena.model.domains import Ball, Box, Cube, Domain, Line
from arena.model.errors import ArenaError, BrokenPromise, Fault, Undecided, Unfit, UsageError
from arena.model.labelled import LabelledProblem
from arena.model.losses import absolute_loss, squared_loss, zero_one_loss
from arena.model.numbers import TOLERANCE, Array, Interval, check_size
from arena.model.players import Distribution, Game, Hypothesis, OnlineLearner
from arena.model.problem import Problem
from arena.model.records import Match, Moves
from arena.model.unlabelled import DistributionProblem, PropertyProblem
from arena.report.standings import Run
from arena.runtime.casting import build_learner
from arena.runtime.playing import play
from arena.search.dimensions import dimensions
from arena.search.fuzzing import fuzz, replay
from arena.search.worst import worst

__all__ = [
    "TOLERANCE",
    "ArenaError",
    "Array",
    "Ball",
    "Box",
    "BrokenPromise",
    "Claim",
    "Concept",
    "ConceptClass",
    "Cube",
    "Distribution",
    "DistributionProblem",
    "Domain",
    "Fault",
    "Findings",
    "FiniteDistribution",
    "Game",
    "Hypothesis",
    "Interval",
    "LabelledProblem",
    "Line",
    "Match",
    "Moves",
    "OnlineLearner",
    "Problem",
    "PropertyProblem",
    "Result",
    "Run",
    "Sample",
    "Undecided",
    "Unfit",
    "UsageError",
    "absolute_loss",
    "build_learner",
    "check_size",
    "dimensions",
    "fuzz",
    "installed",
    "play",
    "read_numbers",
    "replay",
    "run",
    "samples",
    "squared_loss",
    "total_variation",
    "worst",
    "zero_one_loss",
]
