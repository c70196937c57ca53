"""Folders as course platforms and students leave them."""

from pathlib import Path, PurePath

import pytest

from arena.grading.submissions import Missing, class_submissions
from arena.model.errors import UsageError


@pytest.fixture
def found(write):
    def found(files, pattern="solution.py", ignore=()):
        for name in files.split():
            write(f"class/{name}", "")
        names = {}
        for each in class_submissions(Path("class"), ignore, ())[0]:
            try:
                names[each.student] = str(each.find(PurePath(pattern))[0])
            except UsageError as error:
                names[each.student] = "missing" if isinstance(error, Missing) else "held"
        return names

    return found


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a/hw/Solution.py a/__MACOSX/solution.py .DS_Store", {"a": "hw/Solution.py"}),
        ("a/solution.py a/old/solution.py", {"a": "solution.py"}),
        ("a/v1/solution.py a/v2/solution.py", {"a": "held"}),
        ("a/env/pyvenv.cfg a/env/solution.py a/.git/solution.py", {"a": "missing"}),
        ("a/work.zip b.zip roster.csv", {"a": "held", "b": "held"}),
        ("a/solution.py a.zip", {"a": "solution.py"}),
        ("a.py a.pdf b.pdf c.d.py", {"a": "a.py", "b": "missing", "c.d": "c.d.py"}),
        (
            "a/solution.ipynb b/solution.ipynb b/solution.py",
            {"a": "solution.ipynb", "b": "solution.py"},
        ),
        ("a.py a/solution.py", {"a": "held"}),
    ],
)
def test_each_student_is_found_with_their_file(found, files, expected):
    assert found(files) == expected


def test_a_pattern_must_fit_one_file(found):
    assert found("a/x.py b/x.py b/y.py", "*.py") == {"a": "x.py", "b": "held"}


def test_an_ignored_file_is_no_student(found):
    assert found("a.py helpers.py", ignore=["help*"]) == {"a": "a.py"}


def test_a_link_back_to_the_folder_is_not_followed(found, write):
    write("class/a/solution.py", "").with_name("loop").symlink_to("..")
    assert found("") == {"a": "solution.py"}


def test_the_rubric_and_the_results_are_no_students(cli, rubric, student):
    student("ann/solution.py")
    for attacked in 1, 0:
        book = cli("grade hw.toml . --json").json
        assert ([g["student"] for g in book["grades"]], book["attacked"]) == (["ann"], attacked)


def test_an_override_names_one_students_misnamed_file(grade, rubric, student):
    rubric('[[override]]\nstudent = "ann"\nlearner = "final (2).py"')
    student("class/ann/final (2).py")
    student("class/bob/final (2).py")
    assert grade()["statuses"] == {"ann": ["passed"], "bob": ["missing"]}


def test_one_student_with_no_file_still_gets_a_result(grade, write):
    write("submission/notes.txt", "")
    assert grade("--one", "submission")["statuses"] == {"submission": ["missing"]}
    assert Path("out/results.json").is_file()
