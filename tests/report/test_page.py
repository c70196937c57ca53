import csv
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.report.page import write_report

EVIL = "<img src=x onerror=alert(1)> $a^$ \x1b[2J"


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_names_stay_text(write, student, in_process):
    student("=1+1 $^$<b>.py")
    student("bad.py", f"raise ValueError({EVIL!r})")
    write(
        "s.toml",
        """
        seed = 77
        name = "<script>"
        problem = "monotone-conjunctions"
        learners = ["=1+1 $^$<b>.py", "bad.py"]
        natures = { name = "contrarian", label = '<link> $\\frac$' }
        params = { d = [2, 4], T = 10 }
        claims = ["mistakes <= 0"]
        trials = 2
        """,
    )
    done = arena.run("s.toml", out="out")
    page = Page("out/report.html")
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    # Two figures, and the counterexample.
    assert len(sources) == 3 and all(each.startswith("data:image/png") for each in sources)
    assert len(list(Path("out/figures").iterdir())) == 2 * 3
    for words in (
        "<img src=x",
        "=1+1 $^$<b>.py",
        "<link> $\\frac$",
        "Seed 77",
        "numpy",
        "arena replay counterexamples/",
    ):
        assert words in page.text
    assert page.text.index("mistakes at d=4") < page.text.index("mistakes <= 0")
    assert "\x1b" not in page.text + str(done)
    for name in "trials", "summary", "figures/1-script-mistakes-by-d":
        assert read(f"out/{name}.csv")[0]["learner"] == "'=1+1 $^$<b>.py"


TWO = """
[[experiment]]
name = "Trials"
problem = "monotone-conjunctions"
learners = { name = "elimination", label = "Valiant's" }
natures = ["iid", "lookahead"]
params = { d = [2, 4], T = 6 }
claims = [{ text = "mistakes <= d", learners = "Valiant's" }]
trials = 2
figures = "d"

[[experiment]]
name = "Search"
job = "fuzz"
problem = "monotone-conjunctions"
learners = "elimination"
params = { d = 2 }
claims = ["mistakes <= d", "mistakes <= 1"]
budget = 5000
"""


def test_verdicts_and_contents_lead_to_sections_that_hold_an_experiment_whole(write, in_process):
    done = arena.run(write("s.toml", TWO), out="out")
    done.results[-1].counterexample.with_suffix(".svg").write_text("<svg/>")
    write_report(done)
    page, html = Page("out/report.html"), Path("out/report.html").read_text()
    places = {f"#{attributes.get('id')}" for _, attributes in page.tags}
    assert (
        {"#e1", "#e2"}
        < {attributes["href"] for tag, attributes in page.tags if tag == "a"}
        < places
    )

    sections, overview = html.split('id="overview"')
    top, trials, search = sections.split("<section")
    assert "<h2>Contents" in top and "<table" not in top and "<img" not in top
    assert overview.index("2. Search") < overview.index("1. Trials"), "the surprise comes first"
    assert "8 trials against 2 Natures; no search" in overview and "a search of" in overview
    assert "in trials only" in trials and "<table" in trials and "image/png" in trials
    assert "in trials only" not in search and "image/svg+xml" in search
    assert "Valiant" in trials and done.results[0].learner == "elimination"


def test_a_figures_file_has_the_means_of_the_trials_and_the_bound(write, in_process):
    arena.run(write("s.toml", TWO.partition("\n\n")[0]), out="out")
    means = pd.read_csv("out/trials.csv").groupby(["nature", "d"]).mistakes.mean()
    drawn = pd.read_csv("out/figures/1-trials-mistakes-by-d.csv").set_index(["line", "nature", "x"])
    assert drawn.y["measured"].to_dict() == means.to_dict()
    assert drawn.y["bound"].to_dict() == {(nature, d): d for nature, d in means.index}


def test_a_worst_job_writes_its_values_and_no_table_without_rows(write, in_process):
    arena.run(write("s.toml", TWO.partition("\n\n")[0]), out="out")
    worst = """
        job = "worst"
        problem = "monotone-conjunctions"
        learners = "elimination"
        params = { d = [1, 2, 3] }
        budget = 20_000
        """
    arena.run(write("s.toml", worst), out="out")
    assert [each.name for each in Path("out").glob("*.csv")] == ["summary.csv"]
    assert pd.read_csv("out/summary.csv").set_index("d").value.to_dict() == {1: 1, 2: 2, 3: 3}


DUEL = """
problem = "monotone-conjunctions"
learners = "elimination"
natures = ["iid", "contrarian", "random"]
params = { d = [2, 4], T = 6 }
claims = ["mistakes <= d", "mistakes <= 0"]
trials = 2
"""


def test_the_leaderboard_comes_first_and_a_verdict_stands_once_for_all_natures(write, in_process):
    arena.run(write("s.toml", DUEL + "figures = []"), out="out")
    page = Page("out/report.html")
    assert page.text.index("mistakes at d=4") < page.text.index("mistakes <= ")
    assert page.text.count("mistakes <= d") == page.text.count("no violation in") == 1
    assert page.text.count("The same verdict against") == 2
    assert [tag for tag, _ in page.tags].count("img") == 1


@pytest.mark.parametrize(
    ("figures", "timed"), [("", 0), ('figures = [{ x = "d", y = "seconds" }]', 1)]
)
def test_the_learners_time_is_drawn_only_when_asked_for(figures, timed, write, in_process):
    arena.run(write("s.toml", DUEL.replace(', "mistakes <= 0"', "") + figures), out="out")
    assert len(list(Path("out/figures").glob("*time*.png"))) == timed
