"""A notebook's cells as Python. nbformat reads the file, and IPython translates the magics."""

from __future__ import annotations

import ast
import linecache
import runpy
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.model.errors import Misfit

SUFFIX = ".ipynb"
CELL = f"{SUFFIX} cell "
"""In the name under which a cell is compiled. Cells of every kind are counted, from 1."""

_WRAPPERS = ("time", "capture", "prun")
"""The magics that run their code once, in the notebook's own names."""


def cells(path: Path, failures: list[BaseException] | None) -> Iterator[tuple[str, ast.Module]]:
    """With a list for its error, a cell that is no Python is left out."""
    import nbformat

    try:
        notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
        sources = [cell.source if cell.cell_type == "code" else "" for cell in notebook.cells]
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise Misfit(f"{path.name} is not a notebook: {str(error)[:200]}") from None
    for number, source in enumerate(sources, 1):
        name = f"{path.with_suffix('')}{CELL}{number}"
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        try:
            yield name, ast.parse(_python(source), name)
        except SyntaxError as error:
            if failures is None:
                raise
            failures.append(error)


def _python(source: str) -> str:
    """Every line keeps its number."""
    from IPython.core.inputtransformer2 import TransformerManager

    lines = source.splitlines(keepends=True)
    skipped = next((i for i, line in enumerate(lines) if line.strip()), 0)
    if lines and lines[skipped].split()[:1] in ([f"%%{name}"] for name in _WRAPPERS):
        return "\n" * (skipped + 1) + _python("".join(lines[skipped + 1 :]))
    text: str = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    return "\n" * skipped + text


class _Shell:
    """Shell commands, and magics that only set up or time the notebook, do nothing."""

    def __init__(self, folder: Path, namespace: dict[str, Any]) -> None:
        self._folder, self._namespace = folder, namespace

    def run_line_magic(self, name: str, line: str) -> None:
        if name in _WRAPPERS:
            exec(line, self._namespace)
        elif name == "run":
            file = next(word for word in shlex.split(line) if not word.startswith("-"))
            found = runpy.run_path(str(self._folder / file), self._namespace)
            self._namespace |= {n: value for n, value in found.items() if not n.startswith("__")}

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **keywords: []


def surroundings(path: Path, namespace: dict[str, Any]) -> dict[str, Any]:
    """The names that a notebook has without importing them."""
    shell = _Shell(path.parent, namespace)
    return {"get_ipython": lambda: shell, "display": shell.display}
