"""Save and load fitted estimators as JSON. `docs/model-format.md` describes the file.

Loading builds only minirisk's own types and sets their data. It runs no code from the file.
"""

import json
import re
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from minirisk.engine.criteria import Entropy, Gini, OwnCriterion, SecondOrder, SquaredError
from minirisk.engine.trees import Trees
from minirisk.estimators.base import Estimator
from minirisk.estimators.losses import LogisticLoss, SoftmaxLoss, SquaredLoss
from minirisk.estimators.migrations import migrate
from minirisk.output.files import write_whole
from minirisk.tables.indicators import Indicator
from minirisk.tables.labels import Labels
from minirisk.tables.layout import Layout
from minirisk.textbook.smote import SeedTable
from minirisk.version import __version__

FORMAT = "minirisk-model"
VERSION = 2
PARTS = [Layout, Indicator, Labels, Trees, SeedTable, Gini, Entropy, SquaredError, SecondOrder]
LOSSES = [SquaredLoss, LogisticLoss, SoftmaxLoss]
DTYPES = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)|str|object")
DAMAGE = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError


def save(estimator: Estimator, path: str | PathLike[str]) -> None:
    """Write a fitted estimator. If that fails, an earlier file at `path` is left as it was."""
    write_whole({Path(path): to_json(estimator)})


def to_json(estimator: Estimator) -> str:
    if not isinstance(estimator, Estimator):
        raise TypeError(f"save takes a minirisk estimator and then a path, not {estimator!r}")
    estimator._check_fitted()
    model = _encode(estimator, _types())
    document = {"format": FORMAT, "version": VERSION, "written_by": __version__, "model": model}
    return json.dumps(document, allow_nan=False, separators=(",", ":"), check_circular=False)


def load(path: str | PathLike[str]) -> Any:
    """Read an estimator that `save` wrote. Any other file gets a ValueError that says why."""
    try:
        document = json.loads(Path(path).read_bytes(), parse_constant=int)  # int refuses NaN
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is cut short, or is not a model's JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a minirisk model")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} has the newer format version {version}; upgrade minirisk to read it"
        )
    try:
        if type(version) is not int or version < 1:
            raise ValueError(f"there is no format version {version!r}")
        migrate(document["model"], version)
        estimator = _decode(document["model"], _types())
        _try_out(estimator)
    except DAMAGE as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is damaged: {cause}") from None
    return estimator


def _types() -> dict[str, type]:
    kinds: list[type[Any]] = [Estimator]
    for kind in kinds:
        kinds += [k for k in kind.__subclasses__() if k.__module__.startswith("minirisk.")]
    return {kind.__name__: kind for kind in [*kinds, *PARTS, *LOSSES]}


def _encode(value: Any, types: dict[str, type]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # a generator given as `random_state` has done its work
    if isinstance(value, float) and not np.isfinite(value):
        return {"type": "float", "value": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if hasattr(value, "iloc") and value.ndim == 1:  # a series that chooses columns
        return _encode(dict(value.items()) if value.dtype == bool else value.tolist(), types)
    if isinstance(value, np.ndarray):
        return _encode_array(value)
    if type(value) in (list, range):
        return [_encode(item, types) for item in value]
    if type(value) in (tuple, dict):
        items = [list(pair) for pair in value.items()] if isinstance(value, dict) else list(value)
        return {"type": type(value).__name__, "items": _encode(items, types)}
    if types.get(type(value).__name__) is not type(value):
        own = value.inner if isinstance(value, OwnCriterion) else value
        raise TypeError(f"cannot save a {type(own).__name__}: loading it would need your own code")
    params = {n: _encode(getattr(value, n), types) for n in signature(type(value)).parameters}
    record = {"type": type(value).__name__, "params": params}
    if isinstance(value, Estimator):
        fitted = filter(_is_fitted_name, vars(value))
        record["fitted"] = {n: _encode(getattr(value, n), types) for n in fitted}
    return record


def _encode_array(array: np.ndarray) -> dict[str, Any]:
    dtype, flat = "str" if array.dtype.kind == "U" else array.dtype.name, array.ravel()
    if not DTYPES.fullmatch(dtype):
        raise TypeError(f"cannot save an array of {dtype}; use numbers or text")
    data = flat.tolist()
    if array.dtype.kind == "f":
        for i in (~np.isfinite(flat)).nonzero()[0]:
            data[i] = str(data[i])
    return {"type": "array", "dtype": dtype, "shape": list(array.shape), "data": data}


def _decode(value: Any, types: dict[str, type]) -> Any:
    if isinstance(value, list):
        return [_decode(item, types) for item in value]
    if not isinstance(value, dict):
        return value
    if value["type"] == "float":
        return float(value["value"])
    if value["type"] == "array":
        if not DTYPES.fullmatch(value["dtype"]):
            raise ValueError(f"unknown array type {value['dtype']!r}")
        return np.array(value["data"], dtype=value["dtype"]).reshape(value["shape"])
    if value["type"] in ("tuple", "dict"):
        return (tuple if value["type"] == "tuple" else dict)(_decode(value["items"], types))
    built = types[value["type"]](**{name: _decode(v, types) for name, v in value["params"].items()})
    for name, part in value.get("fitted", {}).items():
        if not _is_fitted_name(name):
            raise ValueError(f"{name!r} is not a fitted attribute")
        vars(built)[name] = _decode(part, types)
    if isinstance(built, Trees | Layout):
        built.check()
    if hasattr(built, "_check_saved") and value.get("fitted"):
        built._check_saved()
    for part in value.get("fitted", {}):
        trees = vars(built)[part]
        if isinstance(trees, Trees) and trees.feature.max() >= built.n_features_in_:
            raise ValueError("a tree splits on a column that does not exist")
    return built


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _try_out(estimator: Any) -> None:
    """One prediction finds missing or misshapen parts now, rather than at first use."""
    estimator._check_fitted()
    if estimator.n_features_in_ > 10**7:
        raise ValueError("it claims too many columns")
    row = np.zeros((1, estimator.n_features_in_))
    for method in ("predict", "predict_proba", "transform"):
        if hasattr(estimator, method):
            with np.errstate(all="ignore"):
                result = getattr(estimator, method)(row)
            if result.dtype.kind == "f" and np.isnan(result).any():
                raise ValueError("it predicts NaN")
