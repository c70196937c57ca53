import csv

import pytest

TOURNAMENT = """
seed = 3
problem = "monotone-conjunctions"
learners = {learners}
natures = ["iid", "contrarian"]
params = {{ d = [3, 6], T = 12 }}
trials = {trials}
{more}
"""


@pytest.fixture
def tournament(write):
    def tournament(learners='["elimination"]', trials=3, more=""):
        return write("t.toml", TOURNAMENT.format(learners=learners, trials=trials, more=more))

    return tournament


@pytest.fixture
def rows():
    def rows(folder, name="trials.csv"):
        with open(f"{folder}/{name}", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return rows


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a small tournament."""
    monkeypatch.setattr("arena.report.page._figures", lambda *_: ())


@pytest.fixture
def no_contract_check(monkeypatch):
    """Every run begins with it, and it plays more matches than a small tournament has."""
    monkeypatch.setattr("arena.experiments.tournament._broken_contract", lambda *_: None)
