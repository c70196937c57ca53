"""From a name to a class."""

import os
import py_compile
from importlib.metadata import EntryPoint, EntryPoints

import pytest

import arena
from arena.players import plugins

CONSTANT = """
class Learner:
    def predict(self, x):
        return {}

    def update(self, x, y):
        pass
"""
WITH_HELPER = "import helper\n" + CONSTANT.format("helper.ANSWER")


def answer(learner):
    match = arena.play(learner, "iid", problem="unrestricted", params={"d": 1, "T": 1})
    return match.transcript.predictions[0]


def edit_unseen(path, text):
    """The same size and the same time, which is all that Python checks of its bytecode."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("name", ["ones.py", "ones.py:Learner", "./ones.py", "ones:Learner"])
def test_a_file_is_named_by_its_path_or_its_module(write, name):
    write("ones.py", CONSTANT.format(1))
    assert answer(name) == 1


def test_a_path_may_hold_spaces_and_colons(write):
    assert answer(f"{write('week 1: hw/my file.py', CONSTANT.format(1))}:Learner") == 1


def test_a_file_edited_a_moment_ago_does_not_run_from_stale_bytecode(write):
    path = write("mine.py", CONSTANT.format(0))
    py_compile.compile(path)
    assert answer(path) == 0
    edit_unseen(path, CONSTANT.format(1))
    assert answer(path) == 1


def test_a_helper_edited_a_moment_ago_is_read_again(write):
    path, helper = write("mine.py", WITH_HELPER), write("helper.py", "ANSWER = 0")
    assert answer(path) == 0
    edit_unseen(helper, "ANSWER = 1")
    assert answer(path) == 1


def test_two_files_called_solution_do_not_collide(write):
    paths = [write(f"{i}/solution.py", CONSTANT.format(i)) for i in (0, 1)]
    assert [answer(path) for path in paths * 2] == [0, 1, 0, 1]


def test_two_solutions_each_import_the_helper_beside_them(write):
    for i in 0, 1:
        write(f"{i}/solution.py", WITH_HELPER)
        write(f"{i}/helper.py", f"ANSWER = {i}")
    assert [answer(f"{i}/solution.py") for i in (0, 1, 0)] == [0, 1, 0]


def test_a_solution_without_its_helper_does_not_borrow_anothers(write):
    write("whole/helper.py", "ANSWER = 1")
    assert answer(write("whole/solution.py", WITH_HELPER)) == 1
    with pytest.raises(arena.Fault, match="helper"):
        answer(write("lacking/solution.py", WITH_HELPER))


def test_a_file_may_hold_a_dataclass_and_a_main_block(write):
    head = "from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass"
    tail = "    d: int\nif __name__ == '__main__':\n    raise SystemExit\n"
    assert answer(write("mine.py", head + CONSTANT.format("self.d") + tail)) == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("elimnation", "Did you mean 'elimination'"),
        ("absent.py", "no file absent.py"),
        ("two.py", "Learner, Second"),
        ("two.py:Lerner", "Did you mean 'Learner'"),
        ("empty.py", "`predict` and `update`"),
        ("no_such_module:Learner", "no module 'no_such_module'"),
        ("math:pi", "not a class"),
        ("collisions", "`predict` and `update`; or `fit`"),
        (object(), "pass its class"),
    ],
    ids=lambda each: each if isinstance(each, str) else "instance",
)
def test_a_name_that_gives_no_learner_says_why(write, name, words):
    write("two.py", CONSTANT.format(0) + "class Second(Learner): pass")
    write("empty.py", "")
    with pytest.raises(arena.UsageError, match=words):
        answer(name)


@pytest.fixture
def register(monkeypatch, tmp_path):
    def register(name, value):
        monkeypatch.syspath_prepend(tmp_path)
        points = EntryPoints([*plugins._entry_points(), EntryPoint(name, value, "arena.learners")])
        monkeypatch.setattr(plugins, "_entry_points", lambda: points)

    return register


def test_a_strangers_entry_point_is_found_by_name(write, register):
    write("strangers_package.py", CONSTANT.format(1))
    register("stranger", "strangers_package:Learner")
    assert answer("stranger") == 1


def test_a_broken_plugin_is_listed_with_its_error_and_hides_no_other(write, register):
    write("broken_package.py", "raise RuntimeError('no licence')")
    register("broken", "broken_package:Learner")
    errors = {entry.name: entry.error for entry in arena.installed().learners}
    assert "no licence" in errors.pop("broken")
    assert "elimination" in errors and not any(errors.values())


def test_a_name_that_two_packages_register_is_not_guessed(register):
    register("perceptron", "rival:Perceptron")
    with pytest.raises(arena.UsageError, match="rival:Perceptron"):
        answer("perceptron")


@pytest.mark.parametrize(
    "value", ["legal_forms", "legal_forms : Learner", "legal_forms:Learner [extra]"]
)
def test_every_legal_form_of_an_entry_point_loads(write, register, value):
    write("legal_forms.py", CONSTANT.format(1))
    register("stranger", value)
    assert answer("stranger") == 1
