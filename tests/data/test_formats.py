"""One table in each form that libraries write, and as arrays."""

import csv

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import arena
from arena.data.datasets import read_dataset
from arena.data.delimited import SAMPLE
from arena.data.reading import Reading


def table(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 2)) * 10.0 ** rng.integers(-9, 9, (rows, 2))
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": np.arange(rows) % 2})


def read(source, **options):
    data = read_dataset(Reading(source=source, **options))
    X = data.X.toarray() if hasattr(data.X, "toarray") else data.X
    return X.tolist(), data.signs(options.get("positive"))[0].tolist()


def arff(frame, path):
    head = "% note\n@RELATION r\n@ATTRIBUTE a REAL\n@ATTRIBUTE b\tREAL\n@ATTRIBUTE c {0,1}\n@DATA\n"
    path.write_text(head + frame.to_csv(index=False, header=False))


WRITERS = {
    **dict.fromkeys(
        ["t.csv", "t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.zip"], lambda f, p: f.to_csv(p)
    ),
    "semicolons.csv": lambda f, p: f.to_csv(p, sep=";", decimal=",", index=False),
    "quoted.csv": lambda f, p: f.to_csv(p, quoting=csv.QUOTE_ALL, index=False),
    "numbered.csv": lambda f, p: f.set_axis(range(3), axis=1).to_csv(p, index=False),
    "savetxt.dat": lambda f, p: np.savetxt(p, f),
    "savetxt.txt": lambda f, p: np.savetxt(p, f, header="a b label"),
    "aligned.data": lambda f, p: np.savetxt(p, f, fmt="%28.18g"),
    "t.arff": arff,
}


@pytest.mark.parametrize("rows", [6, SAMPLE + 6])
@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_numbers_to_the_last_bit(tmp_path, name, rows):
    WRITERS[name](frame := table(rows), tmp_path / name)
    assert read(tmp_path / name) == (frame[["a", "b"]].values.tolist(), list(frame.label == 1))


def test_a_workbook_is_read_from_the_sheet_behind_its_cover(tmp_path):
    frame = table(20).round(3)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Survey": ["by Ann"]}).to_excel(book, sheet_name="cover", index=False)
        frame.to_excel(book, sheet_name="rows", startrow=2, startcol=1)
    X, _ = read(tmp_path / "t.xlsx")
    assert np.allclose(X, frame[["a", "b"]], rtol=1e-15, atol=0)
    assert "only 'rows' was read" in arena.play("perceptron", data=tmp_path / "t.xlsx").notes[0]


def test_a_nominal_attribute_is_a_category_even_if_its_values_are_digits(write):
    head = "@relation toy\n@attribute class {0,1}\n@attribute a {1,2,3}\n@data\n"
    rows = read(write("toy.arff", head + "1,1\n0,3\n1,2\n"))
    assert rows == ([[1, 0, 0], [0, 0, 1], [0, 1, 0]], [True, False, True])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,,0", "empty"),
        ("1,inf,0", "finite"),
        ("1,True,0", "True"),
        ("1,0", "2 cells"),
        ("1,2,0,3", "4 cells"),
        ("1,2,", "missing"),
        ("1,2,7", "third label"),
    ],
)
def test_a_bad_row_late_in_a_long_file_is_refused_with_its_line(write, row, words):
    text = "a,b,label\n\n" + "1.5,2,1\n-1,3,0\n" * SAMPLE + f",,\n{row}\n2,2,1\n"
    with pytest.raises(arena.UsageError, match=f"line {2 * SAMPLE + 4}.*{words}"):
        read(write("long.csv", text))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip", "t.xlsx", "t.arff", "t.parquet"])
def test_a_file_that_is_not_what_its_suffix_says_is_refused(write, name):
    with pytest.raises(arena.UsageError, match=name):
        read(write(name, "a,label\n1,0\n2,1\n"))


# The Perceptron errs on the first row, and w = 3 is right ever after.
X, Y = np.array([[-3.0], [2], [-1], [4]]), np.array([0, 1, 0, 1])
ARRAYS = {
    "arrays": (X, Y),
    "lists of words": (X.tolist(), ["no", "yes", "no", "yes"]),
    "sparse": (scipy.sparse.csr_array(X), Y == 1),
    "one array": np.c_[X, Y],
    "pandas": (pd.DataFrame(X, index=[7, 3, 9, 1]), pd.Series(2 * Y - 1)),
    "one frame": pd.DataFrame({"label": Y, "x": X[:, 0]}),
}


@pytest.mark.parametrize("how", ARRAYS)
def test_arrays_are_played_as_a_file_is(how):
    match = arena.play("perceptron", data=ARRAYS[how])
    assert (match.params["d"], match.measures["mistakes"]) == (1, 1)
    assert match.transcript.y.tolist() == Y.tolist()


def test_a_frames_columns_go_by_their_own_numbers():
    frame = pd.DataFrame(np.c_[1 - Y, Y, X])
    assert read(frame, label=1, drop=np.int64(0)) == (X.tolist(), [False, True, False, True])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ((X, Y[:3]), "4 rows, but y has 3"),
        ((X * [[1], [np.nan], [1], [1]], Y), "row 2, column 1"),
        ((X * 1j, Y), "complex"),
        ((X, Y, Y), r"\(X, y\)"),
        (5, "no path and no table"),
    ],
)
def test_bad_arrays_are_refused(data, words):
    with pytest.raises(arena.UsageError, match=words):
        arena.play("perceptron", data=data)


def test_with_a_timeout_the_data_is_played_in_a_worker():
    match = arena.play("perceptron", data=(X, Y), timeout=30)
    assert (match.measures["mistakes"], match.learner) == (1, None)
