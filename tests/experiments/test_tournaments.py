import sqlite3
import statistics

import pandas as pd
import pytest

import arena

pytestmark = pytest.mark.usefixtures("in_process", "no_figures")

BOTH = '["elimination", "mine.py"]'


def test_every_learner_meets_every_nature_at_every_point(tournament, student):
    student()
    done = arena.run(tournament(BOTH), out="out")
    table = pd.read_csv("out/trials.csv")
    assert done.played == len(table) == 2 * 2 * 2 * 3
    assert set(table.groupby(["learner", "nature", "d"]).size()) == {3}
    for result in done.results:
        own = table[(table.learner == result.learner) & (table.nature == result.nature)]
        for point in result.points:
            mean = statistics.mean(own[own.d == point.params["d"]].mistakes)
            assert point.measures["mistakes"] == pytest.approx(mean)


def test_equal_learners_face_the_same_data(tournament, student, rows):
    student()
    arena.run(tournament(BOTH), out="out")
    mistakes = [row["mistakes"] for row in rows("out")]
    assert mistakes[:12] == mistakes[12:] and len(set(mistakes)) > 1


def test_a_rows_seed_plays_its_match_again(tournament, rows):
    arena.run(tournament(), out="out")
    for row in rows("out"):
        params = {"d": int(row["d"]), "T": 12}
        match = arena.play(
            "elimination",
            row["nature"],
            problem=row["problem"],
            params=params,
            seed=int(row["seed"]),
        )
        assert match.measures["mistakes"] == int(row["mistakes"])


def test_rounds_add_up_to_their_trial(tournament, rows):
    arena.run(tournament(), out="out")
    last = [row["mistakes"] for row in rows("out", "rounds.csv") if row["round"] == "12"]
    assert last == [row["mistakes"] for row in rows("out")]


@pytest.mark.usefixtures("no_contract_check")
def test_adding_a_learner_plays_only_its_trials_and_changes_no_other_row(tournament, student, rows):
    arena.run(tournament(), out="out")
    before = rows("out")
    student()
    assert arena.run(tournament('["mine.py", "elimination"]'), out="out").played == 12
    arena.run("t.toml", out="afresh")
    assert [row for row in rows("afresh") if row["learner"] == "elimination"] == before
    assert rows("afresh") == rows("out")


@pytest.mark.usefixtures("no_contract_check")
def test_only_changed_work_is_played_again(tournament, student, write):
    write("helper.py", "A = 1")
    student(first="import helper")
    assert arena.run(tournament(BOTH), out="out").played == 24
    assert arena.run("t.toml", out="out").played == 0
    student(first="import helper; pass")
    assert arena.run("t.toml", out="out").played == 12
    write("helper.py", "A = 2")
    assert arena.run("t.toml", out="out").played == 12
    assert arena.run(tournament(BOTH, trials=4), out="out").played == 8
    assert arena.run("t.toml", out="out", seed=4).played == 32
    for bias, due in ("true", 12), ("true", 0), ("false", 12):
        learners = f'[{{ name = "perceptron", options = {{ bias = {bias} }} }}, "elimination"]'
        assert arena.run(tournament(learners), out="out").played == due


def test_a_broken_claim_is_shrunk_saved_and_replays(tournament):
    claims = 'claims = ["mistakes <= d", "mistakes <= 0"]'
    done = arena.run(tournament(more=claims), out="out")
    assert [each.verdict for each in done] == ["not-refuted", "refuted"] * 2
    assert done.exit_code == 1
    for each in done.results[1::2]:
        assert each.rounds == 1 and arena.replay(each.counterexample).verdict == "refuted"
    assert arena.run("t.toml", out="out").results == done.results


@pytest.mark.parametrize(("claim", "code"), [("mistakes <= 0", 0), ("mistakes <= d", 1)])
def test_an_expected_refutation_must_come(tournament, cli, claim, code):
    tournament(more=f'claims = [{{ text = "{claim}", expect = "refuted" }}]')
    reply = cli("run t.toml --json")
    assert reply.code == code and len(reply.json["results"]) == 2


def test_a_claim_that_no_trial_could_break_is_inconclusive(tournament):
    done = arena.run(tournament(more='claims = ["mistakes <= 12", "P[mistakes > d] <= 0.5"]'))
    assert all(each.hollow for each in done)


def test_the_closest_trial_is_the_tightest_over_all_natures_that_could_have_failed(write):
    # At d = 8 the match is too short for a ninth mistake, so 8 against 8 would say nothing.
    write(
        "s.toml",
        """
        problem = "monotone-conjunctions"
        learners = "elimination"
        natures = ["iid", "lookahead"]
        params = { d = [2, 6, 8], T = 8 }
        claims = "mistakes <= d"
        """,
    )
    assert "at the closest, mistakes = 6 at d=6" in str(arena.run("s.toml"))


def test_a_mean_past_its_bound_is_refuted_only_on_fresh_trials(write):
    # One toss of any coin is off by min(p, 1 - p) or more, so E[tv] = 2p(1 - p) <= 1/2.
    write(
        "s.toml",
        """
        problem = "density"
        learners = "empirical"
        natures = { name = "zipf", options = { exponent = 0.001 } }
        params = { n = 2, m = 1 }
        claims = ["E[tv] <= 0.5", "E[tv] <= 0.25"]
        trials = 40
        budget = 20_000
        """,
    )
    true, false = arena.run("s.toml").results
    assert (true.verdict, false.verdict) == ("not-refuted", "refuted")
    assert false.evidence.alpha <= 1e-6 / 2 and false.evidence.interval.low >= 0.25


def test_a_batch_that_breaks_a_claim_replays(write):
    write(
        "s.toml",
        """
        problem = "halfspaces"
        learners = "sklearn.dummy:DummyClassifier"
        natures = "iid"
        params = { d = 2, m = 20 }
        claims = "training_error <= 0"
        """,
    )
    (result,) = arena.run("s.toml").results
    assert result.verdict == arena.replay(result.counterexample).verdict == "refuted"


def test_a_pair_that_does_not_fit_is_skipped_with_the_reason(tournament):
    done = arena.run(tournament('["elimination", "empirical", "lp"]'))
    reasons = {(r.learner, r.nature): r.message for r in done if r.verdict == "skipped"}
    assert reasons.keys() == {
        ("empirical", "iid"),
        ("empirical", "contrarian"),
        ("lp", "contrarian"),
    }
    assert "`distribution`" in reasons["lp", "contrarian"] and done.exit_code == 0


@pytest.mark.parametrize(
    ("first", "says"),
    [
        ("assert len(x) < 6", "mine.py:12"),
        ("def (", "SyntaxError"),
        ("self.kept &= np.random.random(len(x)) < 0.8", "numpy.random"),
    ],
)
def test_a_fault_is_one_learners_and_the_others_play_on(tournament, student, first, says):
    student(first=first)
    done = arena.run(tournament(BOTH))
    assert [each.verdict for each in done] == ["played"] * 2 + ["fault"] * 2
    assert says in done.results[2].message and done.exit_code == 3


def test_the_other_jobs_give_what_their_commands_give(write, rows):
    write(
        "s.toml",
        """
        [[experiment]]
        job = "fuzz"
        learners = "elimination"
        params = { d = 2 }
        budget = 5000

        [[experiment]]
        job = "worst"
        problem = "monotone-conjunctions"
        learners = "elimination"
        params = { d = [1, 2] }
        budget = 20_000

        [[experiment]]
        job = "samples"
        problem = "density"
        learners = "empirical"
        params = { n = 2 }
        claims = "E[tv] <= 0.23"
        budget = 40_000
        """,
    )
    done = arena.run("s.toml")
    *attacks, one, two, sizes = done.results
    assert [each.verdict for each in attacks] == ["not-refuted"] * 2
    assert [each.points[0].measures for each in (one, two)] == [{"mistakes": 1}, {"mistakes": 2}]
    # By de Moivre's formula the largest E[tv] is 1/4 at m = 3, and 0.207 at m = 4.
    assert sizes.points[0].measures["m"] == 4
    summary = [(r["job"], r["measure"], r["value"]) for r in rows(done.folder, "summary.csv")]
    assert [(job, measure, float(value)) for job, measure, value in summary] == [
        ("worst", "mistakes", 1),
        ("worst", "mistakes", 2),
        ("samples", "m", 4),
    ]
    assert arena.run("s.toml").results == done.results


def test_a_data_file_is_found_beside_the_scenario(write):
    write("in/xor.csv", "a,b,label\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")
    write("in/and.csv", "a,b,label\n0,0,no\n0,1,no\n1,0,no\n1,1,yes\n")
    write(
        "in/s.toml",
        'learners = "lp"\ndata = ["and.csv", "xor.csv"]\nclaims = "training_error <= 0"',
    )
    assert [each.verdict for each in arena.run("in/s.toml")] == ["not-refuted", "refuted"]


def test_online_and_batch_learners_on_one_file_share_a_leaderboard(write):
    write("s.toml", 'learners = ["lp", "perceptron"]\ndata = "rows.csv"\nholdout = 0.25')
    write("rows.csv", "x,label\n" + "1,1\n-1,0\n" * 8)
    rows = [line.split() for line in str(arena.run("s.toml")).splitlines()]
    assert ["lp", "0"] in rows and ["perceptron", "0"] in rows


@pytest.mark.usefixtures("no_contract_check")
def test_a_store_that_is_not_ours_is_left_alone(tournament, write, refusal):
    tournament()
    damaged = write("a/store.sqlite", "not a database, but somebody's notes")
    assert "store.sqlite" in refusal("run t.toml --out a")
    assert damaged.read_text().endswith("notes")
    arena.run("t.toml", out="b")
    sqlite3.connect("b/store.sqlite").execute("PRAGMA user_version = 2").connection.close()
    assert "format 2" in refusal("run t.toml --out b")


def test_a_claim_that_was_judged_for_nobody_is_an_error(tournament):
    assert (
        arena.run(tournament('["lp"]', more='claims = ["mistakes <= 0", "risk <= 1"]')).exit_code
        == 2
    )


def test_an_edit_to_a_module_in_a_bare_folder_is_seen(tournament, student):
    student("work/mine.py")
    assert arena.run(tournament('["work.mine:Learner"]')).played == 12
    student("work/mine.py", "return")
    assert arena.run("t.toml").played == 12
