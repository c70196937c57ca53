"""Facts about real data that were computed without arena."""

import shlex
import tracemalloc

import pytest


@pytest.fixture
def play(cli):
    def play(learner, source, more=""):
        reply = cli(f"play {learner} --data {shlex.quote(str(source))} {more} --json")
        assert reply.code == 0, reply
        return reply.json

    return play


def is_separable(document):
    refused = any("not separable" in note for note in document["notes"])
    assert refused == (document["measures"]["training_error"] > 0)
    return not refused


def test_the_perceptron_makes_59_mistakes_on_the_mushrooms(play, real_data):
    document = play("perceptron", real_data / "mushrooms.libsvm")
    assert (document["rows"], document["features"]) == (8124, 126)
    assert document["measures"]["mistakes"] == 59


def test_the_perceptron_makes_364_mistakes_on_messages_that_stay_sparse(play, real_data):
    import sklearn.feature_extraction.text  # noqa: F401

    tracemalloc.start()
    try:
        document = play("perceptron", real_data / "sms-spam.tsv")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (document["rows"], document["features"]) == (5574, 8444)
    assert document["measures"]["mistakes"] == 364
    assert peak < 5574 * 8444, "a dense copy takes at least a byte for each cell"


@pytest.mark.parametrize("name", ["mushrooms.libsvm", "sms-spam.tsv", "house-votes.csv"])
def test_the_three_files_are_separable(play, real_data, name):
    assert is_separable(play("lp", real_data / name))


def test_the_votes_are_not_separable_as_yes_against_the_rest(play, real_data, write):
    header, *rows = (real_data / "house-votes.csv").read_text().splitlines()
    cells = (row.split(",") for row in rows)
    coded = [",".join([party, *(str(int(v == "y")) for v in votes)]) for party, *votes in cells]
    document = play("lp", write("coded.csv", "\n".join([header, *coded])))
    assert (document["rows"], document["features"]) == (435, 16) and not is_separable(document)


@pytest.mark.parametrize(
    ("name", "separable"),
    [("iris", [1, 0, 0]), ("breast_cancer", [1]), ("digits", [1] * 8 + [0, 0])],
)
def test_the_lp_knows_which_classes_of_the_bundled_sets_are_separable(play, name, separable):
    documents = (play("lp", f"sklearn:{name}", f"--positive {i}") for i in range(len(separable)))
    assert list(map(is_separable, documents)) == separable
