"""The examples in README.md and docs/, run in order in an empty folder for each page.

- A block whose first line is a comment such as `# mine.py` is written to that file. If that is a
  `test_*.py`, its tests are called too.
- Any other `python` block is run, in a namespace that the page's blocks share.
- In a `console` block each `$ arena ...` is run, and must print the first word shown below it.
- A block that follows the line `<!-- not run -->` is skipped.
"""

import glob
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

BLOCK = re.compile(r"(<!-- not run -->\s*)?^```(\w*)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"# ([\w/-]+\.\w+)\n")


def run_page(text):
    namespace = {"__name__": "__main__"}
    for skipped, language, body in BLOCK.findall(text):
        if skipped:
            continue
        if named := FILE_NAME.match(body):
            write_file(
                Path(named[1]), body if language in ("python", "toml") else body[named.end() :]
            )
        elif language == "python":
            exec(compile(body, "<example>", "exec"), namespace)
        elif language == "console":
            for entry in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.M)[1:]:
                command, _, shown = entry.partition("\n")
                if command.startswith("arena "):
                    run_command(command, shown)


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    if path.match("test_*.py"):
        for name, value in runpy.run_path(str(path)).items():
            if name.startswith("test_"):
                value()


def run_command(command, shown):
    words = shlex.split(command, comments=True)
    words = [each for word in words for each in sorted(glob.glob(word)) or [word]]
    done = subprocess.run([sys.executable, "-m", *words], capture_output=True, encoding="utf-8")
    report = f"$ {command}\n{done.stdout}{done.stderr}"
    if shown.split():
        assert (done.stdout or done.stderr).split()[:1] == shown.split()[:1], report
    else:
        assert done.returncode == 0, report


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for examples in "docs/examples", "plugins/example":
        shutil.copytree(ROOT / examples, tmp_path / examples)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, folder):
    run_page(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "block",
    [
        "```python\nassert 1 == 2\n```",
        "```python\n# test_it.py\ndef test_it():\n    assert 1 == 2\n```",
        "```console\n$ arena dims --problem parities -p d=1\nREFUTED\n```",
    ],
    ids=["code", "test", "command"],
)
def test_a_wrong_example_fails_unless_it_is_marked(block, folder):
    run_page(f"<!-- not run -->\n{block}")
    with pytest.raises(AssertionError):
        run_page(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
