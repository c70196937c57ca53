"""What `--as-is` prints for code that it cannot bind."""

import re
from pathlib import Path

import pytest

PROJECTED = """\
import numpy as np


class Descent:
    def __init__(self, dim, project, eta):
        self.w, self.project, self.eta = np.zeros(dim), project, eta

    def get_point(self):
        return self.w

    def step(self, gradient):
        self.w = self.project(self.w - self.eta * gradient)
"""
ONE_PASS = """\
def halving(rounds):
    alive, wrong = None, 0
    for advice, outcome in rounds:
        alive = [True] * len(advice) if alive is None else alive
        wrong += int(advice[alive].mean() >= 0.5) != outcome
        alive &= advice == outcome
    return wrong
"""


@pytest.fixture
def refused(cli, write):
    """Saves the wrapper that is printed, and returns the reason that comes before it."""
    write("projected.py", PROJECTED), write("one_pass.py", ONE_PASS)

    def refused(line):
        reply = cli(f"fuzz {line} --claim 'regret <= 1' --budget 2000")
        why, _, wrapper = reply.err.partition("\n\n")
        assert reply.code == 2 and wrapper
        Path("wrapper.py").write_text(wrapper, "utf-8")
        return why

    return refused


def test_a_match_in_one_function_gets_a_wrapper_and_no_binding_to_try(refused, cli):
    why = refused("one_pass.py --as-is --problem experts")
    assert "has to be split" in why and "--bind" not in why
    assert cli("play wrapper.py random --problem experts").code == 0


def test_a_function_for_the_constructor_is_not_guessed_to_be_a_number(refused):
    why = refused("projected.py --bind act=get_point --problem linear-losses")
    assert "needs `project`" in why and "project=1" not in why


def test_the_wrapper_names_every_call_that_it_takes_to_fill_it_in(refused, cli):
    assert "named like `act()`" in refused("projected.py --as-is --problem linear-losses")
    text = Path("wrapper.py").read_text("utf-8")
    ask, tell = re.findall(r"(?m)^#     (self\.yours\..*)$", text)
    for blank, filled in {
        "# self.yours = ": "self.yours = ",
        "return np.zeros(self.d)": f"return {ask}",
        "        pass": f"        {tell}",
        "dim=...": "dim=d",
        "project=...": "project=lambda w: w.clip(-1, 1)",
        "eta=...": "eta=0.1",
        "gradient=...": "gradient=gradient",
    }.items():
        assert blank in text
        text = text.replace(blank, filled)
    Path("wrapper.py").write_text(text, "utf-8")
    # With D = 2, G = 1 and this step, the regret is at most 1/(2·0.1) + 0.1·T/2.
    line = "fuzz wrapper.py --problem linear-losses -p d=1 -p D=2 -p G=1 -p T=40 --budget 5000"
    assert cli(f"{line} --claim 'regret <= 7'").code == 0
    assert cli(f"{line} --claim 'regret <= 4'").code == 1
