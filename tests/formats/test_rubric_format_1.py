"""A rubric that was saved at format 1. Every later version must grade by it."""

from pathlib import Path

RUBRIC = Path(__file__).with_name("rubric.toml")


def test_a_rubric_still_grades(cli, student):
    student("class/ann/solution.py")
    (ann,) = cli(f"grade '{RUBRIC}' class --json").json["grades"]
    assert [mark["status"] for mark in ann["marks"]] == ["passed", "refuted"]
    assert ann["score"] == 2.5 + 1
