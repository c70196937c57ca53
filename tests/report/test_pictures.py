"""Pictures, read back from their artists and compared with the mathematics."""

import json
import math

import numpy as np
import pytest
from matplotlib.text import Text

import arena

pytestmark = pytest.mark.usefixtures("in_process")


def refuted(learner, problem, claim, **params):
    (result,) = arena.fuzz(learner, problem=problem, claim=claim, params=params, out=None)
    assert result.verdict == "refuted"
    return result


def drawn(figure, label):
    """The one artist of any panel whose label has these words."""
    artists = [each for axes in figure.axes for each in (*axes.get_children(), *axes.containers)]
    (found,) = [each for each in artists if label in str(each.get_label())]
    return found


def words(figure):
    return "\n".join(each.get_text() for each in figure.findobj(Text))


def test_regret_is_drawn_by_round_against_its_bound_above_the_moves():
    result = refuted("hedge", "actions", "regret <= sqrt(T) / 4", N=2, T=36)
    figure, (p, losses) = result.plot(), map(result.match.arrays.get, ("act", "losses"))
    regret = (p * losses).sum(axis=1).cumsum() - losses.cumsum(axis=0).min(axis=1)
    assert np.allclose(drawn(figure, "ending at").get_ydata(), regret)
    assert set(drawn(figure, "bound").get_ydata()) == {1.5}
    strips = {axes.get_ylabel(): axes.images[0].get_array() for axes in figure.axes if axes.images}
    assert np.allclose(strips["learner:\nact"], p.T)
    assert np.allclose(strips["Nature:\nlosses"], losses.T)


def test_the_regions_of_play_are_the_learners_own_and_leave_it_alone():
    match = arena.play("perceptron", "iid", problem="halfspaces", params={"d": 2, "T": 30})
    before = repr(match.learner)
    (panel,) = [axes for axes in match.plot().axes if axes.get_title("left") == "at the end"]
    assert repr(match.learner) == before
    corners = (mesh := panel.collections[0]).get_coordinates()
    middles = ((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2)
    said = np.array([match.learner.predict(x) for x in middles])
    assert len(set(said)) == 2 and ((said == 1) == mesh.get_array().ravel()).mean() > 0.99


def test_the_red_bars_of_a_failing_sample_add_up_to_its_risk():
    class Even:
        def distribution(self):
            return arena.FiniteDistribution(np.arange(8)[:, None], [0] * 4 + [1] * 4)

    setting = {"problem": "thresholds", "params": {"n": 16, "m": 5}, "out": None}
    (result,) = arena.fuzz("erm", claim="P[risk > 0.1] <= 0.1", nature=Even, **setting)
    bars = result.plot().axes[-1].patches
    red = sum(bar.get_width() for bar in bars if bar.get_facecolor()[0] > 0.7)
    assert red == pytest.approx(result.match.measures["risk"]) and red > 0.1
    wrong = [float(row[2]) for row in result.story.rows if row[-1] == "wrong"]
    assert sum(wrong) == pytest.approx(red, rel=1e-3)
    assert sum(int(row[3]) for row in result.story.rows) == 5


def test_a_tester_is_drawn_with_its_sample_and_its_wrong_decision():
    class Sceptic:
        def accepts(self, sample):
            return False

    figure = refuted(Sceptic, "uniformity", "E[error] <= 0.4", n=8, m=20, eps=0.3).plot()
    assert np.allclose(drawn(figure, "Nature's distribution").get_data().values, 1 / 8)
    assert sum(bar.get_height() for bar in drawn(figure, "sample of 20")) == pytest.approx(1)
    assert "a distribution to accept. The learner rejects" in words(figure)


def test_a_bandits_pulls_lie_on_the_table_of_losses():
    match = arena.play("exp3", "random", problem="bandit", params={"K": 3, "T": 40})
    pulls = drawn(match.plot(), "picked by choose")
    assert pulls.get_ydata().tolist() == match.arrays["choose"].tolist()
    assert np.allclose(pulls.axes.images[0].get_array(), match.arrays["losses"].T)


def test_a_corrupted_sample_is_the_one_that_the_learner_got():
    class Mean:
        def locate(self, X):
            return X.mean(axis=0)

    params = {"d": 2, "m": 50, "corruption": 0.1, "corruption_model": "strong"}
    panel = refuted(Mean, "gaussian-mean", "P[error > 1] <= 0.1", **params).plot().axes[1]
    points = {line.get_label(): line.get_xydata() for line in panel.lines}
    sample = np.vstack([points["45 drawn"], points["5 put in by Nature"]])
    assert np.allclose(sample.mean(axis=0), points["the learner's answer"])


def test_a_privacy_event_is_drawn_with_what_the_claim_allows():
    class Noisy:
        def __init__(self, rng):
            self.rng = rng

        def release(self, answers):
            return answers[0] + self.rng.laplace(scale=0.2)

    figure = refuted(Noisy, "private-queries", "privacy <= 1", queries=1).plot()
    first, second = (bar.get_width() for bar in figure.axes[-1].patches)
    assert first > drawn(figure, "allows").get_xdata()[0] == pytest.approx(math.e * second)


def test_words_lists_and_dollars_of_a_users_protocol_are_drawn_as_text(tmp_path):
    class Words(arena.Protocol):
        methods = ("say",)

        def __init__(self):
            self.said = 0

        def round(self, nature, learner):
            nature.move("$w^$", arena.Choice(["$a_$"]))
            nature.move("list", arena.Lists(arena.Integers(0, 0), 1 + self.said % 2))
            self.said += learner.ask("say", arena.Choice([True]))

        def measures(self):
            return {"said": self.said}

    class Yes:
        def say(self):
            return True

    (figure := refuted(Yes, Words, "said <= 2").plot()).savefig(tmp_path / "it.png")
    assert all(each in words(figure) for each in (r"\$w^\$", r"\$a_\$", "[0, 0]"))


def test_a_notebook_shows_a_picture_only_where_there_is_a_match():
    setting = {"problem": "monotone-conjunctions", "params": {"d": 2}, "out": None}
    fallen, passed = (
        arena.fuzz("elimination", claim=f"mistakes {sign} d", **setting) for sign in ("<", "<=")
    )
    assert "mistakes &lt; d" in (html := fallen._repr_html_()) and "data:image/png" in html
    assert "<img" not in passed._repr_html_()
    with pytest.raises(arena.UsageError, match="no match to draw"):
        passed.plot()


def test_plot_writes_the_kind_of_file_that_is_named(cli, tmp_path):
    setting = "elimination --problem monotone-conjunctions -p d=3"
    reply = cli(f"fuzz {setting} --claim 'mistakes < d' --claim 'mistakes < 2' --plot a.png --json")
    file = json.loads(reply.out)["results"][0]["counterexample"]
    assert cli(f"replay {file} --plot new/b.PDF").code == reply.code == 1
    assert cli(f"play elimination {file} --plot c.svg").code == 0
    starts = {"a.png": b"\x89PNG", "a-2.png": b"\x89PNG", "new/b.PDF": b"%PDF", "c.svg": b"<?xml"}
    assert all((tmp_path / name).read_bytes().startswith(start) for name, start in starts.items())
    reply = cli(f"fuzz {setting} --claim 'mistakes <= d' --budget 3000 --plot d.png")
    assert reply.code == 0 and "not written" in reply.err and not (tmp_path / "d.png").exists()


def test_a_plot_of_an_unknown_kind_is_refused_before_the_search(refusal):
    assert ".png, .pdf or .svg" in refusal("fuzz absent.py --plot why.doc")


def test_a_report_shows_its_counterexamples_also_when_resumed(write):
    scenario = write(
        "one.toml",
        """
        [[experiment]]
        job = "fuzz"
        problem = "monotone-conjunctions"
        learners = ["elimination"]
        claims = ["mistakes < d"]
        params = { d = 2 }
        """,
    )
    for _ in range(2):
        page = (arena.run(scenario).folder / "report.html").read_text()
        assert page.count('alt="The counterexample to mistakes &lt; d" src="data:image/png') == 1


def test_the_worst_case_is_drawn_by_round_and_a_grid_against_its_parameter(cli, tmp_path):
    setting = {"problem": "monotone-conjunctions", "budget": 20_000}
    case = arena.worst("elimination", params={"d": 3}, claim="2 * mistakes <= 7", **setting)
    assert drawn(figure := case.plot(), "ending at").get_ydata().tolist() == [2, 4, 6]
    assert set(drawn(figure, "bound").get_ydata()) == {7}
    grid = arena.worst("elimination", params={"d": [1, 2, 3]}, claim="mistakes <= d + 1", **setting)
    bound, found = (line.get_xydata().tolist() for line in grid.plot().axes[0].lines[:2])
    assert (found, bound) == ([[1, 1], [2, 2], [3, 3]], [[1, 2], [2, 3], [3, 4]])
    cli("worst elimination --problem monotone-conjunctions -p d=2 --budget 5000 --plot worst.png")
    assert (tmp_path / "worst.png").read_bytes().startswith(b"\x89PNG")


def test_samples_draws_the_error_against_m():
    setting = {"claim": "E[tv] <= 0.2", "params": {"n": 4}, "budget": 10_000}
    found = arena.samples("empirical", problem="density", **setting)
    bound, line = found.plot().axes[0].lines[:2]
    assert line.get_xydata().tolist() == [[each.m, each.mean] for each in found.points[0].curve]
    assert set(bound.get_ydata()) == {0.2} and "data:image/png" in found._repr_html_()


def strip(figure, label):
    (found,) = [axes for axes in figure.axes if axes.get_ylabel() == label]
    return found.images[0].get_array()


def test_the_perceptrons_weights_are_drawn_as_the_sums_of_its_mistakes():
    match = arena.play("perceptron", "iid", problem="halfspaces", params={"d": 3, "T": 20})
    X, y, wrong = (
        match.transcript.X,
        match.transcript.y,
        np.diff(match.curves["mistakes"], prepend=0),
    )
    drawn_steps = np.diff(strip(match.plot(), "learner's state:\nw").T, axis=0)
    assert wrong[1:].any() and np.allclose(drawn_steps, (X * (y * wrong)[:, None])[1:])


def test_a_list_of_kept_variables_is_drawn_by_membership_and_a_clock_is_left_out():
    class Listing:
        def __init__(self, d):
            self.kept, self.t, self.d = list(range(d)), 0, d

        def predict(self, x):
            return int(all(x[i] for i in self.kept))

        def update(self, x, y):
            self.kept, self.t = [i for i in self.kept if x[i] or not y], self.t + 1

    setting = {"problem": "monotone-conjunctions", "params": {"d": 4, "T": 12}}
    match = arena.play(Listing, "contrarian", **setting)
    X, y, figure = match.transcript.X, match.transcript.y, match.plot()
    kept = np.minimum.accumulate(np.where(y[:, None] == 1, X, 1))
    assert np.array_equal(strip(figure, "learner's state:\nkept").T, kept)
    assert words(figure).count("learner's state") == 1


def test_a_learners_state_is_drawn_under_a_protocol_too():
    class Summing:
        def __init__(self, N):
            self.totals = np.zeros(N)

        def act(self):
            return np.eye(len(self.totals))[self.totals.argmin()]

        def observe(self, losses):
            self.totals += losses

    result = refuted(Summing, "actions", "regret <= 1", N=2, T=6)
    totals = result.match.arrays["losses"].cumsum(axis=0)
    assert np.allclose(strip(result.plot(), "learner's state:\ntotals").T, totals)


def test_a_long_match_has_a_close_up_from_where_its_rounds_begin_to_differ():
    class Late:
        def losses(self, game):
            return [0.0, game.round % 2] if game.round > 100 else [0.0, 0.0]

    match = arena.play("hedge", Late, problem="actions", params={"N": 2, "T": 700})
    whole, first = (a for a in match.plot().axes if a.get_ylabel() == "Nature:\nlosses")
    assert whole.images[0].get_array().shape[1] <= 300
    assert np.allclose(first.images[0].get_array().T, match.arrays["losses"][99:113])


class Believer:
    def accepts(self, sample):
        return True


def test_an_event_is_drawn_as_its_count_beside_the_count_that_the_claim_allows():
    result = refuted(Believer, "uniformity", "P[error > 0] <= 0.25", n=8, m=5, eps=0.3)
    figure, trials = result.plot(), result.evidence.trials
    assert [bar.get_width() for bar in figure.axes[0].patches] == [trials, trials / 4]
    assert list(drawn(figure, "too many: 4 times").get_xdata()) == [trials / 4, trials]


def test_a_mean_is_drawn_with_its_distance_from_the_bound():
    figure = refuted(Believer, "uniformity", "E[error] <= 0.25", n=8, m=5, eps=0.3).plot()
    assert drawn(figure, "0.75 above the bound").get_xdata() == pytest.approx((0.25, 1))


def test_a_tester_is_drawn_and_told_with_its_reference():
    q = [0.5, 0.3, 0.2]
    result = refuted(Believer, "identity", "P[error > 0] <= 0.25", q=q, m=5, eps=0.3)
    assert np.allclose(drawn(result.plot(), "reference").get_data().values, q)
    column = result.story.columns.index("reference")
    assert [float(row[column]) for row in result.story.rows] == q


def test_a_large_distribution_is_binned_and_keeps_what_the_bins_would_hide():
    params = {"n": 1002, "m": 100, "eps": 0.3}
    match = arena.play("collisions", "paninski", problem="uniformity", params=params)
    figure, counts = match.plot(), match.arrays["count"]
    means, edges, _ = drawn(figure, "Nature's distribution").get_data()
    assert len(means) <= 64 and means @ np.diff(edges) == pytest.approx(1)
    high, _, low = drawn(figure, "its range").get_data()
    assert np.allclose(high, 1.6 / 1002) and np.allclose(low, 0.4 / 1002)
    assert drawn(figure, "in this sample")[0].get_height() == (counts == 1).sum()
    once = 100 * (1 - 1 / 1002) ** 99
    assert drawn(figure, "expected of")[0].get_height() == pytest.approx(once)


def test_the_errors_of_a_binned_estimate_add_up_to_its_total_variation():
    match = arena.play("empirical", "zipf", problem="density", params={"n": 500, "m": 200})
    assert drawn(match.plot(), "half the sum").get_ydata()[-1] == pytest.approx(
        match.measures["tv"]
    )


def test_a_lemma_is_drawn_with_its_graph_and_its_matrix():
    class Both(arena.Protocol):
        methods = ()

        def start(self, nature, learner):
            self.G = nature.move("G", arena.Graphs(4))
            self.A = nature.move("A", arena.Matrices(2, 3, arena.Integers(0, 2)))

        def measures(self):
            return {"edges": self.G.sum() // 2, "total": self.A.sum()}

    result = refuted(None, Both, "edges <= 3 or total <= 2")
    figure, opening = result.plot(), result.match.opening
    assert len(figure.findobj(lambda each: each.get_label() == "edges")[0].get_segments()) == 4
    (matrix,) = (axes.images[0].get_array() for axes in figure.axes if axes.images)
    assert np.array_equal(matrix, opening["A"]) and r"\mathrm{or}" in words(figure)


def test_a_fault_is_drawn_with_the_round_in_which_it_came():
    class Tiring:
        def __init__(self):
            self.left = 2

        def predict(self, x):
            return 1

        def update(self, x, y):
            self.left -= 1
            assert self.left >= 0

    setting = {"problem": "monotone-conjunctions", "params": {"d": 3}, "out": None}
    (result,) = arena.fuzz(Tiring, claim="mistakes <= 100", **setting)
    figure = result.plot()
    assert result.verdict == "fault" and "The learner failed at round = 3" in words(figure)
    assert [each.get_position()[0] for each in figure.axes[0].texts] == [3]
