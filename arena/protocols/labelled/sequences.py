"""The online protocol as a search sees it. Its scripts have two columns, X and y."""

from __future__ import annotations

import contextlib
import functools
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from arena.claims.verdicts import Story
from arena.model.concepts import ConceptClass
from arena.model.errors import BrokenPromise, Fault, Undecided
from arena.model.labelled import LabelledProblem
from arena.model.meter import coarse, effort, meter
from arena.model.numbers import ARRAY_BYTES, Array, Interval, check_size, is_fine_grained, read_only
from arena.model.problem import Problem
from arena.model.records import Match, Moves, Params, Transcript
from arena.model.scripts import Move, Script, clutter
from arena.model.showing import number, show_vector
from arena.players.calls import Player
from arena.protocols import stories
from arena.protocols.behaviour import Behaviour, same
from arena.protocols.editing import centre_of, column_choices
from arena.protocols.labelled import blocks, examples
from arena.protocols.labelled.live import Live
from arena.protocols.labelled.natures import Adversary, Committed
from arena.protocols.labelled.purity import check_purity
from arena.protocols.labelled.tree import ExampleTree
from arena.protocols.learners import OnlinePlayer
from arena.protocols.online import Adaptive, Online, read_examples, totals
from arena.protocols.referee import Referee
from arena.protocols.scenes import Later, regions
from arena.protocols.setups import Opponent
from arena.protocols.statistical import NotesSetup
from arena.protocols.traces import Trace
from arena.protocols.trees import Tree

_COLUMNS = ("round", "x", "predicted", "label")
_MOST_ROUNDS = 2_000_000
_MOST_SWEPT = 64
"""A sweep skips fewer points than this in a round."""
_STAGES = {1: 8, 2: 4}
"""By dimension, a picture shows the learner's boundary before so many of the rounds."""
_GRID_SECONDS, _TIMED_CALLS = 4, 8
"""A slow learner gets a coarser grid, so that its picture adds only about this to a replay."""
_REFEREED_ROUND = 9
"""The steps of a round in which each move is checked apart."""


class OnlineSetup(NotesSetup):
    problem: LabelledProblem
    _kind: type[Online] = Online
    _target: Any = None
    """The concept that Nature has declared."""

    probe_rounds: ClassVar[int] = 24
    priced_rounds: ClassVar[int] = 6
    nature_every: ClassVar[int] = 2
    live: ClassVar[Any] = Live

    @classmethod
    def ranges_of(cls, problem: Problem, params: Params, role: str) -> dict[str, Interval]:
        T = params.get("T", 1)
        return {n: Interval(T * low, T * high) for n, (low, high) in problem.ranges(role).items()}

    def ranges(self, rounds: int | None = None) -> dict[str, Interval]:
        return self.ranges_of(self.problem, {"T": rounds}, "online") if rounds else self._ranges

    @property
    def most_rounds(self) -> int:
        return min(_MOST_ROUNDS, ARRAY_BYTES // 64 // self.problem.domain.d)

    def rate(self, measure: str) -> Interval | None:
        return self.problem.ranges("online").get(measure)

    @property
    def concepts(self) -> ConceptClass | None:
        return self.problem if isinstance(self.problem, ConceptClass) else None

    def protocol(self, seed: int) -> Online:
        meter.steps += 2
        return self._kind(self.problem, self._target)

    def player(self, seed: int, instance: Any = None) -> OnlinePlayer:
        return OnlinePlayer(self.learner, self.problem, seed, instance)

    # Playing

    def checked(self, script: Script) -> Script:
        """A likely target in the script's `hint` saves a solve. The witness is the new hint."""
        problem = self.problem
        meter.steps += 8 + script.columns[0].size / 1000
        moves = read_examples(problem, script.columns)
        if script.hint is not None and self.concepts:
            with contextlib.suppress(BrokenPromise):
                state = problem.step(problem.start(script.hint), *moves)
                return Script(moves, hint=problem.witness(state))
        return Script(moves, hint=problem.witness(problem.step(problem.start(), *moves)))

    def run(self, script: Script, seed: int, *, like: Trace | None = None, **_: Any) -> Trace:
        """The fast path: the learner plays the whole script in one block, scored at once."""
        X, y = script.columns
        moves = Moves(read_only(X.copy()) if X.flags.writeable else X, y)
        with self._blaming(script):
            predictions, kept = blocks.play_moves(
                self.player, moves, seed, like.kept if like else None
            )
        trace = self.scored(script, seed, predictions)
        return attrs.evolve(trace, kept=kept, is_fresh=not kept.copies)

    def scored(self, script: Script, seed: int, predictions: Array) -> Trace:
        X, y = script.columns
        meter.steps += 12 + X.size / 500
        gains = self.problem.gains(self.problem.start(), X, y, predictions)
        return Trace(script, seed, {**totals(gains), "T": len(y)}, gains=gains, witness=script.hint)

    def script_of(self, rounds: Sequence[tuple[Move, ...]], like: Script | None = None) -> Script:
        pairs = [(moves[0][1], moves[1][1]) for moves in rounds[1:] if len(moves) > 1]
        return Script(tuple(map(np.array, zip(*pairs, strict=True))))

    def _referee(self, nature: Player, style: str, seed: int, **options: Any) -> Referee:
        target = nature.run("target", getattr, nature.instance, "target", None)
        kind = Adaptive if style == "adaptive" else Online
        table = self.evolve(round_price=_REFEREED_ROUND)
        vars(table).update(_kind=kind, _target=target)
        if style == "general":
            return NotesSetup._referee(table, nature, style, seed, **options)
        mover = Adversary(nature) if style == "adaptive" else Committed(nature)
        return Referee(table, mover, seed, **options)

    def against(self, nature: Opponent, seed: int, rounds: int, **options: Any) -> Trace:
        short = self.evolve(params={**self.params, "T": rounds})
        match = short.match(nature, seed, transcript=True, **options)
        played = match.transcript
        script = Script((played.X, played.y), hint=match.witness)
        return attrs.evolve(self.scored(script, seed, played.predictions), is_fresh=False)

    def match(self, nature: Opponent, seed: int, *, transcript: bool, **options: Any) -> Match:
        player, T = Player(nature.spec, nature.seed), self.params["T"]
        if transcript:
            check_size("The transcript", T, self.problem.domain.d)
        scores = blocks.Scoreboard(self.problem, T, transcript)
        with self._blaming(None):
            if nature.style == "oblivious":
                learner = self.player(seed)
                state, seconds = blocks.play_oblivious(learner, player, scores)
            else:
                (referee := self._referee(player, nature.style, seed, **options)).play(T)
                played, seconds = referee.protocol, referee.seconds
                assert isinstance(played, Online) and isinstance(referee.player, OnlinePlayer)
                learner, state = referee.player, played.state
                scores.add(played.opening, played.transcript())
        kept, witness = scores.transcript(), self.problem.witness(state)
        return Match(
            protocol="adaptive" if nature.style == "adaptive" else "online",
            params=self.params,
            measures=scores.totals,
            curves=scores.curves(),
            running=scores.running(),
            transcript=kept,
            witness=witness,
            learner=learner.instance,
            seconds=seconds,
            notes=learner.notes + player.notes,
            scene={"later": Later(self._regions, kept, seed, witness, True)} if kept else {},
        )

    def shown(self, script: Script, seed: int) -> Match:
        script, learner = self.checked(script), self.player(seed)
        (X, y), at = script.columns, np.arange(1, script.rounds + 1)
        with self._blaming(script):
            predictions = learner.play(X, y)
        gains = self.problem.gains(self.problem.start(), X, y, predictions)
        running = {name: gain.cumsum() for name, gain in gains.items()}
        return Match(
            protocol="online",
            params=self.params,
            measures=totals(gains),
            curves={"round": at, **running},
            running=running,
            transcript=(played := Transcript(X, predictions, y)),
            witness=script.hint,
            learner=learner.instance,
            scene=self._regions(played, seed, script.hint),
        )

    def _regions(
        self, played: Transcript, seed: int, witness: Any, last: bool = False
    ) -> dict[str, Any]:
        """The learner's predictions before some of its mistakes, and perhaps at `last`."""
        X, y, d = played.X, played.y, self.problem.domain.d
        is_real = isinstance(self.problem.predictions, Interval)
        if d not in _STAGES or (is_real and d > 1) or self.is_interactive:
            return {}

        def after(t: int, inputs: Array) -> list[float]:
            (other := self.player(seed)).play(X[:t], y[:t])
            return list(map(other.predict, inputs))

        wrong, started = np.flatnonzero(played.predictions != y), time.process_time()
        with contextlib.suppress(Fault):
            after(0, X[np.arange(_TIMED_CALLS) % len(y)])
        seconds = max(time.process_time() - started, 1e-9) / _TIMED_CALLS
        chosen = np.linspace(0, len(wrong) - 1, min(len(wrong), _STAGES[d] - last)).round()
        stages = wrong[chosen.astype(int)].tolist() + [len(y)] * (last or not len(wrong))
        predictors = {t: functools.partial(after, t) for t in stages}
        most = _GRID_SECONDS / len(stages) / seconds
        return regions(self.problem, X, predictors, self.concepts and witness, most)

    def tree(self, seed: int, names: Sequence[str]) -> Tree:
        """Rounds are scored one at a time there, which only a sum allows."""
        if self._is_additive:
            return ExampleTree(self, seed, names)
        return Tree(self, seed, names)

    @functools.cached_property
    def _is_additive(self) -> bool:
        if blocks.scores_itself(self.problem):
            return True
        rng, ends = np.random.default_rng(0), self.problem.extreme_labels
        with contextlib.suppress(BrokenPromise, Undecided):
            for _ in range(3):
                X, y = read_examples(self.problem, self.problem.propose(rng, 8))
                guesses = np.clip(rng.choice(ends, 8), *np.take(self.problem.predictions, [0, -1]))
                rounds = [
                    Transcript(X[t : t + 1], guesses[t : t + 1], y[t : t + 1]) for t in range(8)
                ]
                if not blocks.adds_up(self.problem, self.problem.start(), rounds):
                    return False
        return True

    def behaviour(
        self, script: Script, seed: int, steps: float, midway: Callable[[], object] = bool
    ) -> Behaviour:
        live = Live(self, seed)
        for rows in np.split(np.arange(n := script.rounds), [n // 3, n // 2]):
            live.play(script.take(rows), None)
            midway()
        return [("answer", "predict", live.predictions, None)]

    def own_checks(self, script: Script, other: Script, seed: int) -> dict[str, str]:
        return {"predict does not learn": check_purity(self.player, Moves(*script.columns), seed)}

    def priced(self, script: Script, seed: int) -> tuple[Self, float]:
        lines, memory = effort(lambda: self.run(script, seed), "learner")
        extra = coarse(lines / self.priced_rounds + memory / 4)
        meter.steps += 2 * extra * self.priced_rounds
        learner = attrs.evolve(self.learner, price=self.learner.price + extra)
        return self.evolve(learner=learner), 8 * learner.price

    def match_price(self, rounds: int) -> float:
        return rounds * self.learner.price

    # Nature's moves, for a search

    def propose(self, rng: np.random.Generator, rounds: int) -> Script:
        return Script(tuple(self.problem.propose(rng, rounds)))

    def varied(self, script: Script, rng: np.random.Generator) -> Script:
        """One example is moved, redrawn or relabelled; or all its copies are moved together."""
        problem, (X, y) = self.problem, (column.copy() for column in script.columns)
        at = int(rng.integers(len(y)))
        change = rng.choice(["move all", "move", "move", "move", "redraw", "relabel"])
        rows = (X[at] == X).all(axis=1) if change == "move all" else np.arange(len(y)) == at
        if change == "redraw":
            X[rows] = problem.propose(rng, 1).X[0]
            meter.steps += 15
        elif change != "relabel":
            X[rows] = problem.domain.near(X[at], rng)
        if change == "relabel" or rng.random() < 0.25:
            others = [label for label in problem.extreme_labels if label != y[at]]
            is_real = isinstance(problem.labels, Interval)
            y[rows] = sum(problem.extreme_labels) - y[at] if is_real else rng.choice(others)
        elif self.concepts and script.hint is not None:
            y[rows] = script.hint.predict(X[at : at + 1])[0]
        changed = Script((X, y), hint=script.hint)
        if rng.random() < 0.5:
            return changed
        # The new example is put before the old one, which is kept.
        return changed.take(slice(at + 1)).followed_by(script.take(slice(at, None)))

    def redrawn(self, script: Script, rng: np.random.Generator) -> Script:
        meter.steps += 15
        if self.concepts and script.hint is not None:
            X = self.concepts.inputs(script.hint, rng, 1)
            return Script((X, script.hint.predict(X)), hint=script.hint)
        return self.propose(rng, 1)

    def scaled(self, script: Script, factors: Array, centre: float | None) -> Script:
        X, y = script.columns
        if X.dtype.kind != "f" and centre is not None:
            return script
        c = centre_of(self.problem.domain) if centre is None else centre
        moved = (c + (X - c) * factors[:, None]).astype(X.dtype)
        X = np.where(self.problem.domain.contains(moved)[:, None], moved, X)
        is_labelled = self.concepts and script.hint is not None
        return Script((X, script.hint.predict(X) if is_labelled else y), hint=script.hint)

    def opposing(self, script: Script, where: Array, seed: int, rng: np.random.Generator) -> Script:
        """Where no concept binds it, each label is the one that costs the learner most."""
        if self.concepts:
            return script
        (X, y), learner, ends = (
            self.checked(script).columns,
            self.player(seed),
            self.problem.extreme_labels,
        )
        labels, low, high = y.tolist(), min(ends), max(ends)
        meter.steps += len(labels)
        for t in range(np.flatnonzero(where)[-1] + 1):
            prediction = learner.predict(X[t])
            labels[t] = (low if 2 * prediction > low + high else high) if where[t] else labels[t]
            learner.update(X[t], labels[t])
        return Script((X, np.array(labels)))

    def swept(self, rng: np.random.Generator, rounds: int) -> Script:
        """Each round rules out as few concepts as it can if the inputs come in order."""
        script, domain = self.propose(rng, rounds), self.problem.domain
        if self.concepts and (domain.size or math.inf) <= _MOST_SWEPT * rounds:
            X = domain.points()[np.linspace(0, (domain.size or 1) - 1, rounds).round().astype(int)]
            concept = self.concepts.random_concept(rng)
            if rng.random() < 0.5:
                label = np.full(rounds, rng.choice(self.problem.labels))
                concept = self.concepts.consistent(X, label) or concept
            script = Script((X, concept.predict(X)), hint=concept)
        else:
            script = script.take(np.lexsort(script.columns[0].T[:4][::-1]))
        return script.take(slice(None, None, rng.choice([1, -1])))

    def simpler(self, current: Callable[[], Script]) -> Iterator[Script]:
        name = 0
        while name <= (names := (script := current()).symbols()).max():
            rows, (X, y) = names == name, script.columns
            x, label = X[rows.argmax()], y[rows.argmax()].item()
            options = [
                (each, label) for each in self.problem.domain.simpler(x) if (each != x).any()
            ]
            for plainer, other in options + [(x, round(label))] * (label != round(label)):
                yield Script((np.where(rows[:, None], plainer, X), np.where(rows, other, y)))
                if script is not current():
                    break
            name += script is current()

    def projected(self, script: Script, params: Params) -> Iterator[Script]:
        X, y = script.columns
        return (Script((X[:, kept], y)) for kept in column_choices(X, self.problem.domain.d))

    def clutter(self, script: Script) -> tuple[float, ...]:
        values = np.unique(np.c_[script.columns], axis=0)
        return len(values), *clutter(values)

    def is_numerical(self, script: Script) -> bool:
        return is_fine_grained(script.columns[0])

    def strategy(self, least: int, most: int) -> Any:
        return examples.legal_moves(self.problem, least, most).map(lambda m: Script(tuple(m)))

    # Nature's moves, for files and for people

    def store(self, script: Script) -> dict[str, Any]:
        return {"moves": examples.stored_blocks(self.public(script))}

    def load(self, stored: Mapping[str, Any]) -> Script:
        return Script(tuple(examples.read_blocks(stored["moves"])))

    def public(self, script: Script) -> Moves:
        return Moves(*script.columns)

    def tell(self, script: Script, seed: int, *, hangs: bool = False) -> Story:
        script = self.checked(attrs.evolve(script, hint=None))
        story = self.describe(script, script.hint)
        table = self._rows(
            script, *self._watched(script, seed, hangs, stories.rounds_to_show(script))
        )
        summary = story.summary * stories.has_repeats(script)
        return attrs.evolve(table, target=story.target, summary=summary)

    def _watched(
        self, script: Script, seed: int, hangs: bool, shown: set[int]
    ) -> tuple[list[float], dict[int, str]]:
        """The predictions until any failure, and a remark on each round that is to be shown."""
        learner, (X, labels) = None, script.columns
        predictions, remarks = list[float](), dict[int, str]()
        for t, (x, y) in enumerate(zip(X, labels.tolist(), strict=True), 1):
            remark = stories.FAILED
            with contextlib.suppress(Fault, Undecided):
                if not (hangs and t == len(X)):
                    learner = learner or self.player(seed)
                    before = stories.attributes(learner.instance) if t in shown else {}
                    predictions.append(learner.predict(x))
                    learner.update(x, y)
                    after = stories.attributes(learner.instance) if t in shown else {}
                    remark = self._remark(predictions[-1] == y, stories.changes(before, after))
            if t in shown or remark == stories.FAILED:
                remarks[t] = remark
            if remark == stories.FAILED:
                break
        return predictions, remarks

    def _rows(self, script: Script, predictions: list[float], remarks: Mapping[int, str]) -> Story:
        (X, y), rows = script.columns, list[tuple[str, ...]]()
        running = {"predicted": np.array(predictions), **self._regrets(script, predictions)}
        for t, remark in remarks.items():
            if t > 1 and t - 1 not in remarks:
                rows.append(("…", *[""] * (len(running) + 3)))
            guess, *sums = (number(c[t - 1]) if t <= len(c) else "" for c in running.values())
            rows.append((str(t), show_vector(X[t - 1]), guess, number(y[t - 1]), *sums, remark))
        return Story(columns=(*_COLUMNS, *list(running)[1:], ""), rows=tuple(rows))

    def _regrets(self, script: Script, predictions: list[float]) -> dict[str, Array]:
        """The learner's total loss, the comparator's, and their difference, if that is measured."""
        if not predictions or self.rate("regret") is None:
            return {}
        X, y = script.take(slice(len(predictions))).columns
        gains = self.problem.gains(self.problem.start(), X, y, np.array(predictions))
        return {n: gains[n].cumsum() for n in ("loss", "best_loss", "regret") if n in gains}

    def _remark(self, right: bool, changes: str) -> str:
        if isinstance(self.problem.predictions, Interval):
            return changes
        if right:
            return f"right; {changes}" if changes else ""
        return f"mistake; {changes}" if changes else "mistake, and the learner did not change"

    def describe(self, script: Script, witness: object = None) -> Story:
        summary = f"moves: {examples.show_examples(self.public(script))}"
        return Story(target=None if witness is None else str(witness), summary=summary)

    def tabulate(self, match: Match) -> tuple[dict[str, Any], Story]:
        if not match.transcript:
            return {}, Story()
        rounds = [each._asdict() for each in match.transcript]
        return {"transcript": rounds}, self._table(match, False)

    def _table(self, match: Match, every: bool) -> Story:
        played, counts = match.transcript, not isinstance(self.problem.predictions, Interval)
        script, wrong = Script((played.X, played.y)), played.predictions != played.y
        shown = sorted(stories.outer_rounds(script.rounds, every))
        remarks = {t: "mistake" if counts and wrong[t - 1] else "" for t in shown}
        return self._rows(script, played.predictions.tolist(), remarks)

    def retell(self, match: Match, seed: int, *, every: bool = False) -> Story:
        if not (played := match.transcript):
            return Story()
        if not self.is_interactive:
            script = Script((read_only(played.X.copy()), played.y))
            shown = stories.outer_rounds(script.rounds, every)
            predictions, remarks = self._watched(script, seed, False, shown)
            if same(predictions, played.predictions.tolist()):
                return self._rows(script, predictions, remarks)
        return self._table(match, every)
