"""Several submissions, one row each."""

import csv
from pathlib import Path

CALL = "--problem monotone-conjunctions --claim 'mistakes <= d' -p d=2 --budget 3000"


def grade(cli, pattern):
    reply = cli(f"fuzz '{pattern}' {CALL} --csv grades.csv")
    with open("grades.csv", newline="", encoding="utf-8-sig") as file:
        return reply, list(csv.DictReader(file))


def test_a_file_that_cannot_run_is_one_faulty_row_and_the_highest_code_wins(cli, student, write):
    student("class/ann.py", "return")
    student("class/bob.py", "if y = 1: pass")
    write("class/cat.py", "")
    student("class/dan.py")
    write("class/eve.py", "import sys\nsys.exit(0)")
    reply, rows = grade(cli, "class/*.py")
    assert [(Path(row["learner"]).stem, row["verdict"]) for row in rows] == [
        ("ann", "refuted"),
        ("bob", "fault"),
        ("cat", "fault"),
        ("dan", "not-refuted"),
        ("eve", "fault"),
    ]
    assert "bob.py:12" in rows[1]["message"] and "SyntaxError" in rows[1]["message"]
    assert Path(rows[0]["counterexample"]).is_file()
    assert reply.code == 3 and all(row["learner"] in reply.out for row in rows)


def test_submissions_with_one_name_get_their_own_verdicts_and_files(cli, student):
    for name, first in ("a", "return"), ("b", "pass"), ("c", "return"):
        student(f"{name}/solution.py", first)
    reply, rows = grade(cli, "*/solution.py:Learner")
    assert [row["verdict"] for row in rows] == ["refuted", "not-refuted", "refuted"]
    assert reply.code == 1 and rows[0]["counterexample"] != rows[2]["counterexample"]


def test_text_in_the_csv_stays_text_in_a_spreadsheet(cli, student):
    for name in "=1+1", "+1", "-1", "@A1":
        student(f"{name}.py", r"""raise ValueError('a,"b"\n=c é')""")
    _, rows = grade(cli, "*.py")
    assert len(rows) == 4 and all('a,"b"\n=c é' in row["message"] for row in rows)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
