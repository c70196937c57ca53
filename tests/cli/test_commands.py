"""What each command prints, and its exit code."""

import math

import pytest

CONJUNCTIONS = "--problem monotone-conjunctions"
SMALL = f"{CONJUNCTIONS} -p d=2 --budget 3000"


def test_list_names_the_plugins_and_their_claims(cli):
    document = cli("list --json").json
    for kind, name in ("learners", "lp"), ("natures", "iid"), ("problems", "halfspaces"):
        assert name in {entry["name"] for entry in document[kind]}
    assert "claims mistakes <= d on monotone-conjunctions" in cli("list elimination").out


def test_play_shows_the_rounds_the_measures_and_the_target(cli):
    reply = cli(f"play elimination contrarian {CONJUNCTIONS} -p d=1 -p T=3")
    assert reply.code == 0
    assert all(words in reply.out for words in ("predicted", "mistakes = 1", "target:"))


def test_play_repeats_itself_at_one_seed(cli):
    line = "play hedge iid --problem experts -p N=3 --json --seed"
    first, again, other = (cli(f"{line} {seed}").json["transcript"] for seed in (1, 1, 2))
    assert first == again != other


def test_play_reports_a_fault_as_a_verdict(cli, student):
    student(first="1 / 0")
    reply = cli(f"play mine.py iid {CONJUNCTIONS} -p d=2 --json")
    assert (reply.code, reply.json["verdict"], reply.json["blame"]) == (3, "fault", "learner")
    assert "mine.py:12" in reply.json["message"]


@pytest.mark.parametrize(
    ("first", "code", "verdict"),
    [("pass", 0, "not-refuted"), ("return", 1, "refuted"), ("1 / 0", 3, "fault")],
)
def test_each_verdict_has_its_exit_code(cli, student, first, code, verdict):
    student(first=first)
    reply = cli(f"fuzz mine.py {SMALL} --claim 'mistakes <= d' --json")
    (result,) = reply.json["results"]
    assert (reply.code, result["verdict"]) == (code, verdict)
    promised = {"learner", "claim", "blame", "message", "params", "rounds", "counterexample"}
    assert promised <= result.keys()


def test_a_pass_says_how_hard_it_tried_and_never_says_verified(cli):
    text = cli(f"fuzz elimination {CONJUNCTIONS} -p d=2 --claim 'mistakes <= d'").out
    assert text.startswith("NOT REFUTED") and "verified" not in text.lower()
    assert all(
        words in text
        for words in ("sizes tried: d=2", "closest: mistakes = 2 at d=2", "exhaustive:")
    )


def test_the_last_line_of_a_refutation_is_a_command_that_replays_it(cli, student):
    student(first="return")
    text = cli(f"fuzz mine.py {SMALL} --claim 'mistakes <= d' --out 'my cases'").out
    assert text.startswith("REFUTED") and "the learner did not change" in text
    replayed = cli(text.splitlines()[-1].strip().removeprefix("arena "))
    assert replayed.code == 1 and "mistakes = 3 after 3 rounds" in replayed.out


def test_without_a_claim_the_learners_own_are_attacked(cli):
    results = cli("fuzz elimination -p d=2 --budget 3000 --json").json["results"]
    assert [each["claim"] for each in results] == ["mistakes <= d", "false_positives <= 0"]


def test_an_error_inside_arena_exits_with_4_and_never_1(cli, monkeypatch):
    monkeypatch.setattr("arena.commands.spreading.settle", lambda *arguments: 1 / 0)
    reply = cli(f"fuzz elimination {SMALL} --claim 'mistakes <= d' --json")
    assert (reply.code, reply.json["verdict"]) == (4, "error")


def test_a_plugins_control_characters_do_not_reach_the_terminal(cli, student):
    student(first=r"raise ValueError('\x1b[2J [bold]oops')")
    assert r"\x1b[2J [bold]oops" in cli(f"play mine.py iid {CONJUNCTIONS} -p d=2").out


def test_worst_gives_the_value_and_whether_it_is_exact(cli):
    document = cli(f"worst elimination {CONJUNCTIONS} -p d=2 --budget 50000 --json").json
    assert (document["value"], document["exact"]) == (2, True)


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        ("monotone-conjunctions -p d=3", (8, 3, 3)),
        ("thresholds -p n=15", (16, 1, 4)),
        ("boolean-halfspaces -p d=3", (104, 4, 6)),
        ("finite -p table=singletons.csv", (3, 1, 1)),
    ],
)
def test_dims_gives_the_size_and_both_dimensions(cli, write, problem, expected):
    write("singletons.csv", "1,0,0\n0,1,0\n0,0,1\n0,0,1\n")
    document = cli(f"dims --problem {problem} --json").json
    assert (document["size"], document["vc"], document["littlestone"]) == expected


def test_dims_gives_a_row_for_each_value_in_a_range(cli):
    rows = [line.split() for line in cli("dims --problem parities -p d=1..3").out.splitlines()]
    assert rows[1:] == [[f"d={d}", str(2**d), str(d), str(d)] for d in (1, 2, 3)]


def test_samples_finds_the_exact_law_of_thresholds(cli):
    reply = cli(
        "samples tightest-threshold --problem thresholds --claim 'P[risk > eps] <= 0.2' "
        "-p eps=0.25 --budget 150000 --json"
    )
    (point,) = reply.json["points"]
    # It fails just when the sample misses a stretch of mass eps.
    exact = math.ceil(math.log(0.2) / math.log(0.75))
    assert point["interval"][0] <= exact <= point["interval"][1]
    assert abs(point["m"] - exact) <= 1 and point["params"] == {"eps": 0.25}
