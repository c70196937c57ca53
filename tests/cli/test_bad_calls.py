"""A wrong call gets one clear line and exit code 2."""

import pytest

CONJUNCTIONS = "--problem monotone-conjunctions"
PLAY = f"play elimination iid {CONJUNCTIONS}"
FUZZ = f"fuzz elimination {CONJUNCTIONS} --budget 2000"
TRUE = f"{FUZZ} --claim 'mistakes <= d'"
SAMPLES = "samples empirical --problem density -p n=2"

CALLS = {
    f"play elimnation iid {CONJUNCTIONS}": "Did you mean 'elimination'",
    f"play elimination contrarain {CONJUNCTIONS}": "Did you mean 'contrarian'",
    "play elimination iid --problem halfspace": "Did you mean 'halfspaces'",
    "play elimination iid": "--problem",
    "play elimination": "Nature",
    "play elimination zipf --problem density -p n=3": "`estimate`",
    f"play elimination zipf {CONJUNCTIONS} -p d=2": "`reveal` and `label`",
    PLAY: "-p d=",
    f"{PLAY} -p d=2 -p dd=2": "Nothing uses the parameter 'dd'",
    f"{PLAY} -p d=2 -o fast=1": "no option 'fast'",
    f"{PLAY} -p d=9**9**9": "too large",
    f"{PLAY} -p d=2 -p T=0": "T must be from 1",
    f"{PLAY} -p d=2 --protocol onlin": "Did you mean 'online'",
    f"{PLAY} -p d=2 --holdout 0.5": "--data",
    f"{PLAY} -p d=2 --timeout 0": "positive",
    "play perceptron iid --problem halfspaces -p d=2 -o bias=no": "bias",
    f"{TRUE} -p d=8..1": "smaller first",
    f"{TRUE} -p gamma=1": "Nothing uses the parameter 'gamma'",
    f"{TRUE} -p m=10": "Nothing uses the parameter 'm'",
    f"{TRUE} -p mistakes=1": "is a measure",
    f"{TRUE} -o fast=1": "no option 'fast'",
    f"{TRUE} -o nature.width=1": "--nature",
    f"{TRUE} --nature zipf": "`reveal` and `label`",
    f"{TRUE} -p d=1 --where 'd >= 2'": "precondition",
    f"{TRUE} --where 'mistakes >= 2'": "measure",
    f"{TRUE} --alpha 1": "alpha",
    f"{TRUE} --budget 0": "budget",
    f"{TRUE} --jobs 0": "jobs",
    f"{TRUE} --csv .": "folder",
    f"{FUZZ} --claim 'mistakes <= 9**9**9'": "too large",
    f"{FUZZ} --claim 'mistakes <= log(d - 1)' -p d=1": "undefined at d=1",
    f"{FUZZ} --claim 'mistakes <= T + log(0)'": "undefined",
    f"{FUZZ} --claim 'mistakes <= d^2'": "**",
    f"{FUZZ} --claim 'mistake <= d'": "Did you mean 'mistakes'",
    f"{FUZZ} --claim 'mistakes <= bound'": "-p bound=",
    f"{FUZZ} --claim 'd <= 3'": "names no measure",
    f"{FUZZ} --claim 'risk <= 0'": "`fit`",
    f"{FUZZ} --claim 'mistakes <= risk'": "No one match",
    "fuzz elimination --claim 'mistakes <= d'": "--problem",
    "fuzz elimination --problem experts": "claims nothing on experts",
    "fuzz 'absent/*.py'": "No file matches",
    "replay absent.json": "absent.json",
    "worst hedge --problem experts -p N=2": "-p T=",
    "worst empirical --problem density -p n=2": "no rounds",
    f"worst elimination {CONJUNCTIONS} -p d=2 --measure mistake": "Did you mean 'mistakes'",
    f"dims {CONJUNCTIONS} -p d=64": "too large",
    "dims --problem halfspaces -p d=2": "infinite",
    "dims --problem experts -p N=2": "not a concept class",
    "dims --problem finite -p table=absent.csv": "no file absent.csv",
    f"{SAMPLES} --claim 'E[tv] <= 0.1' -p m=5": "cannot be given",
    f"{SAMPLES} --claim 'tv <= 0.1'": "E[...]",
}


@pytest.mark.parametrize("line", CALLS)
def test_a_wrong_call_is_refused_in_one_line_that_names_the_way_out(refusal, line):
    assert CALLS[line] in refusal(line)


def test_a_wrong_call_is_still_one_json_document(cli):
    reply = cli(f"{PLAY} --json")
    assert (reply.code, reply.json["verdict"]) == (2, "error")


def test_a_folder_that_cannot_hold_counterexamples_is_refused(refusal, write):
    write("taken", "")
    assert "taken" in refusal(f"{TRUE} --out taken")
