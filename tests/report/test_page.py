import csv
from html.parser import HTMLParser
from pathlib import Path

import arena

EVIL = "<img src=x onerror=alert(1)> $a^$ \x1b[2J"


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
        natures = "contrarian"
        params = { d = [2, 4], T = 10 }
        claims = ["mistakes <= 0"]
        trials = 2
        """,
    )
    done = arena.run("s.toml", out="out")
    page = Page("out/report.html")
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert len(sources) == 3 and all(each.startswith("data:image/png") for each in sources)
    assert len(list(Path("out/figures").iterdir())) == 2 * 3
    for words in (
        "<img src=x",
        "=1+1 $^$<b>.py",
        "Seed 77",
        "numpy",
        "arena replay counterexamples/",
    ):
        assert words in page.text
    assert page.text.index("Verdicts") < page.text.index("mistakes at d=4")
    assert "\x1b" not in page.text + str(done)
    with open("out/trials.csv", newline="") as file:
        assert next(csv.DictReader(file))["learner"] == "'=1+1 $^$<b>.py"
