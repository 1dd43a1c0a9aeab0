"""Saved models: released ones still open, and damaged ones are refused with the cause.

The files in each folder of `saved` were written in that format version, and `saved/outputs.json`
holds what they predicted then. Never rewrite them: a new version adds a folder of its own.
"""

import json
import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import minirisk as mr

SAVED = Path(__file__).parent / "saved"
RELEASED = json.loads((SAVED / "outputs.json").read_text())


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_model_opens_whole(name, tmp_path):
    model, rows = mr.load(SAVED / name), RELEASED[name]["rows"]
    output = getattr(model, "predict_proba", model.predict)(rows)
    assert output == approx(np.array(RELEASED[name]["output"]), rel=1e-12)
    mr.save(model, tmp_path / "again.json")
    again, first = (json.loads(p.read_text()) for p in (tmp_path / "again.json", SAVED / name))
    assert set(losses(first["model"], again["model"])) <= {"cost_ratio"}  # an unused one is None


def losses(old, new, key=""):
    """The keys whose old values are not in the new file."""
    if isinstance(old, dict):
        for key, value in old.items():
            yield from losses(value, new.get(key, "absent"), key)
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            yield from losses(*pair, key)
    elif old != new:
        yield key


def test_a_released_forest_keeps_its_bags():
    forest = mr.load(SAVED / "version1/forest.json")
    unseen = [(forest.bag(tree) == 0).sum() for tree in range(len(forest.trees_))]
    assert unseen == forest.oob_matrices_.sum(axis=(1, 2)).tolist()


def test_every_public_estimator_is_in_a_released_file():
    text = "".join((SAVED / name).read_text() for name in RELEASED)
    public = {name for name in mr.__all__ if hasattr(getattr(mr, name), "fit")}
    assert len(public) > 20 and public <= set(re.findall(r'"type":"(\w+)"', text))


@pytest.fixture
def path(tmp_path):
    """A tree of 5 nodes: 0 -> (1, 2) and 2 -> (3, 4)."""
    mr.save(mr.DecisionTreeClassifier().fit([[0], [1], [2]], [0, 1, 0]), tmp_path / "model.json")
    return tmp_path / "model.json"


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def tree_of(document):
    return document["model"]["fitted"]["tree_"]["params"]


def test_a_file_cut_short_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut short"):
            mr.load(path)


@pytest.mark.parametrize("content", [b"[]", b'{"learner": {}}', b"a,b\n1,2\n", pickle.dumps([1])])
def test_a_foreign_file_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(ValueError, match="not a minirisk model|not a model's JSON"):
        mr.load(path)


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda d: d.update(version=3), "newer format version 3"),
        (lambda d: d.update(version="1"), "no format version '1'"),
        (lambda d: d["model"].update(type="Path"), "'Path' is missing or unknown"),
        (lambda d: d["model"]["fitted"].pop("tree_"), "damaged"),
        (lambda d: d["model"]["fitted"].update(predict=1), "not a fitted attribute"),
        (lambda d: tree_of(d)["left"].update(data=[1, 1, 0, 3, 4]), "links loop"),
        (lambda d: tree_of(d)["left"].update(data=[1, 1, 2, 3, 4]), "links loop"),
        (lambda d: tree_of(d)["left"].update(data=[1, 0, 3, 3, 4]), "links loop"),
        (lambda d: tree_of(d)["left"].update(data=[1, 1, 9, 3, 4]), "lead nowhere"),
        (lambda d: tree_of(d)["feature"].update(data=[0, -1, 7, -1, -1]), "does not exist"),
        (lambda d: tree_of(d)["threshold"].update(data=[0.5], shape=[1]), "differ in length"),
    ],
)
def test_damage_is_named(path, change, cause):
    edit(path, lambda document: None)
    assert mr.load(path).predict([[0], [1], [2]]).tolist() == [0, 1, 0]
    edit(path, change)
    with pytest.raises(ValueError, match=cause):
        mr.load(path)


def test_the_json_is_strict(tmp_path):
    forest = mr.RandomForestClassifier(1, random_state=0).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    mr.save(forest, tmp_path / "forest.json")
    json.loads((tmp_path / "forest.json").read_text(), parse_constant=pytest.fail)
    assert np.isnan(mr.load(tmp_path / "forest.json").oob_decision_function_).any()


def test_a_failed_save_leaves_the_earlier_file(path, monkeypatch):
    def disk_full(_):
        raise OSError("No space left on device")

    before = path.read_bytes()
    with pytest.raises(mr.NotFittedError):
        mr.save(mr.PCA(), path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        mr.save(mr.PCA().fit([[0], [1]]), path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
