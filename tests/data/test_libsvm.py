import bz2

import pytest
import scipy.sparse

from arena import UsageError
from arena.data.datasets import read_dataset
from arena.data.reading import Reading

CLEAN = "+1 1:0.5 3:2\n-1\n-1 2:-1\n"


@pytest.fixture
def read(write):
    return lambda text, name="data.libsvm": read_dataset(Reading(source=str(write(name, text))))


@pytest.mark.parametrize("name", ["data.libsvm", "a1a"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(" ", "\t"),
        CLEAN.replace("\n", " \n\n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# made by hand\n" + CLEAN.replace("3:2", "3:2 # first"),
        "1 0:0.5 2:2\n0\n0 1:-1",
    ],
    ids=["clean", "tabs", "blank lines", "Windows", "comments", "counted from 0"],
)
def test_tabs_blank_lines_and_a_row_with_only_a_label_are_ordinary(read, text, name):
    data = read(text, name)
    assert data.X.toarray().tolist() == [[0.5, 0, 2], [0, 0, 0], [0, -1, 0]]
    assert data.signs(None)[0].tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 2:1 2:1", "once"),
        ("1 3:1 2:1", "rising"),
        ("1 2:nan", "NaN"),
        ("1 2:0,5", "value"),
        ("1:1 2:1", "no label"),
        ("7 2:1", "third label"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_its_cause(read, row, cause):
    with pytest.raises(UsageError, match=f"line 5.*{cause}"):
        read(f"{CLEAN}\n{row}\n{CLEAN}").signs(None)


def test_a_million_features_stay_sparse_and_one_more_is_refused(read):
    X = read("1 1000000:1\n0 1:1\n").X
    assert scipy.sparse.issparse(X) and X.shape == (2, 10**6)
    with pytest.raises(UsageError, match="limit is 1,000,000"):
        read("1 1000001:1\n0 1:1\n")


def test_commas_in_comments_do_not_make_a_table(read):
    data = read("1 qid:1 1:1 2:0.5 # good, long\n0 qid:1 1:-1 # bad, short\n", "comments.txt")
    assert data.X.toarray().tolist() == [[1, 0.5], [-1, 0]]


def test_a_compressed_file_is_read(tmp_path):
    (path := tmp_path / "small.bz2").write_bytes(bz2.compress(CLEAN.encode()))
    X = read_dataset(Reading(source=path)).X
    assert X.toarray().tolist() == [[0.5, 0, 2], [0, 0, 0], [0, -1, 0]]


def test_a_list_of_labels_is_no_decimal_number(read):
    with pytest.raises(UsageError, match=r"line 2.*multilabel"):
        read("2 2:1\n1,2 1:1 2:1\n")
