"""Only what has changed is run again."""

import shutil
from pathlib import Path

SECOND = '[[claim]]\ntext = "mistakes <= {}"\nparams = {{ d = 2 }}\npoints = {}\n'


def handed_out():
    files = (each for each in Path("out").rglob("*") if each.is_file())
    return {file: file.read_bytes() for file in files if file.suffix != ".sqlite"}


def test_only_changed_submissions_and_claims_are_run_again(grade, rubric, student, write):
    student("class/ann/solution.py", "import lib.rule; y = lib.rule.label(y)")
    write("class/ann/lib/rule.py", "def label(y): return 0")
    student("class/bob/solution.py", "1 / 0")
    book = grade()
    assert (book["attacked"], book["statuses"]["ann"]) == (2, ["refuted"])
    assert (grade()["attacked"], grade("--again bob")["attacked"]) == (0, 1)

    write("class/ann/lib/rule.py", "def label(y): return y")
    book = grade()
    assert (book["attacked"], book["statuses"]["ann"]) == (1, ["passed"])
    assert not list(Path("out/feedback/ann").glob("counterexample*"))
    write("class/bob/weights.txt", "1")
    assert grade()["attacked"] == 1

    rubric(SECOND.format(2, 1))
    assert grade()["attacked"] == 2
    rubric(SECOND.format(2, 3), top='title = "New"')
    book = grade()
    assert (book["attacked"], book["of"]["ann"]["score"]) == (0, 9)
    rubric(SECOND.format(1, 3))
    assert grade()["attacked"] == 2


def test_a_change_to_the_courses_helper_reaches_loose_files(grade, rubric, student, write):
    rubric(top='ignore = ["label.txt"]')
    student("class/ann.py", "y *= int(open(__file__[:-6] + 'label.txt').read())")
    for factor, status in ("1", "passed"), ("0", "refuted"):
        write("class/label.txt", factor)
        assert grade()["statuses"] == {"ann": [status]}


def test_a_new_package_gives_only_the_faults_another_try(grade, student, write, monkeypatch):
    student("class/ann/solution.py")
    student("class/bob/solution.py", "import newly_installed")
    assert grade()["statuses"]["bob"] == ["fault"]
    write("site/new-1.0.dist-info/METADATA", "Name: new\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(write("site/newly_installed.py", "").parent)
    book = grade()
    assert (book["attacked"], book["statuses"]["bob"]) == (1, ["passed"])


def test_an_interrupted_run_goes_on_and_gives_what_a_whole_one_does(
    grade, cli, student, monkeypatch
):
    from arena.experiments.store import Store

    for name, first in ("ann", "pass"), ("bob", "return"), ("cy", "1 / 0"):
        student(f"class/{name}/solution.py", first)
    grade()
    whole, keep = handed_out(), Store.keep
    shutil.rmtree("out")

    def keep_and_stop(*arguments):
        keep(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Store, "keep", keep_and_stop)
        assert cli("grade hw.toml class --out out").code == 130
    assert grade()["attacked"] == 2
    assert handed_out() == whole

    shutil.rmtree("out/feedback")
    shutil.move("class", "moved")
    assert grade(work="moved")["attacked"] == 0
    assert handed_out() == whole
