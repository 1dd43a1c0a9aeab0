"""The estimator protocol: everything that scikit-learn's tools need is in this file.

An estimator is a dataclass. Its fields are its parameters, which `__init__` only stores; what `fit`
learns goes into attributes that end in an underscore.
"""

from dataclasses import dataclass, fields
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np

from minirisk.arrays import Array, Floats, ratio
from minirisk.checks import check_numbers, check_table, check_weights, column_names
from minirisk.links import class_probabilities
from minirisk.metrics import accuracy_score


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


class Record:
    """Marks a dataclass that an estimator may hold, and that `save` may therefore write."""


@dataclass(eq=False, repr=False)
class Estimator:
    role: ClassVar[str | None] = None
    allows_nan: ClassVar[bool] = False
    needs_y: ClassVar[bool] = True
    multi_class: ClassVar[bool] = True

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name; if `deep`, also those of inner estimators, as `part__name`."""
        params = {field.name: getattr(self, field.name) for field in fields(self)}
        for name, part in self._parts().items() if deep else ():
            params[name] = part
            params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        for key, value in sorted(params.items()):  # a part is replaced before it is adjusted
            name, _, inner = key.partition("__")
            if name not in (self._parts() if inner else self.get_params()):
                raise ValueError(f"{type(self).__name__} has no parameter {key!r}")
            if inner:
                self._parts()[name].set_params(**{inner: value})
            else:
                self._set_param(name, value)
        return self

    def _parts(self) -> dict[str, Any]:
        return {k: v for k, v in self.get_params(deep=False).items() if _is_estimator(v)}

    def _set_param(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def __repr__(self) -> str:
        shown = [(f.name, repr(getattr(self, f.name)), repr(f.default)) for f in fields(self)]
        changed = [f"{name}={value}" for name, value, default in shown if value != default]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _check_fit_table(self, X: Any, names: list[str] | None = None) -> Floats:
        """Check the training table, and remember its columns."""
        names = names or column_names(X)
        if names and len(set(names)) < len(names):
            repeated = sorted({name for name in names if names.count(name) > 1})
            raise ValueError(f"X has more than one column named {repeated}")
        table = check_table(X, self.allows_nan, names=names)
        self.n_features_in_ = table.shape[1]
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            vars(self).pop("feature_names_in_", None)
        return table

    def _check_table(self, X: Any) -> Floats:
        """Check a later table against the training one. Named columns may come in any order."""
        self._check_fitted()
        table = check_table(X, self.allows_nan)
        names, known = column_names(X), list(getattr(self, "feature_names_in_", []))
        if names and known and names != known:
            if sorted(names) != sorted(known):
                missing = [name for name in known if name not in names]
                extra = [name for name in names if name not in known or names.count(name) > 1]
                raise ValueError(f"X's columns differ from fit's: missing {missing}, extra {extra}")
            table = table[:, [names.index(name) for name in known]]
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return table

    def _check_fitted(self) -> None:
        learnt = {name for name in vars(self) if name.endswith("_")}
        if not learnt - {"n_features_in_", "feature_names_in_", "classes_"}:
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this method

        tags = utils.Tags(self.role, utils.TargetTags(required=self.needs_y))
        tags.input_tags.allow_nan = self.allows_nan
        if self.role == "classifier" or not self.multi_class:
            tags.classifier_tags = utils.ClassifierTags(multi_class=self.multi_class)
        if self.role == "regressor":
            tags.regressor_tags = utils.RegressorTags()
        if hasattr(self, "transform"):
            tags.transformer_tags = utils.TransformerTags()
        return tags


class Classifier(Estimator):
    role = "classifier"
    classes_: Array

    def predict_proba(self, X: Any) -> Floats:
        """One row per row of X, with the probability of each of `classes_`."""
        raise NotImplementedError

    def predict(self, X: Any) -> Array:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy."""
        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)


class MarginClassifier(Classifier):
    """A classifier that works in margins: log-odds for two classes, softmax inputs for more."""

    def _margins(self, X: Any) -> Floats:
        """(outputs, rows)."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> Floats:
        """The second class's log-odds; with more classes, (rows, classes) margins."""
        margins = self._margins(X)
        return margins[0] if len(margins) == 1 else margins.T

    def predict_proba(self, X: Any) -> Floats:
        return class_probabilities(self._margins(X))


class Regressor(Estimator):
    role = "regressor"

    def predict(self, X: Any) -> Floats:
        raise NotImplementedError

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² = 1 - Σw(y - prediction)² / Σw(y - mean)²."""
        predicted = self.predict(X)
        y, w = check_numbers(y, len(predicted)), check_weights(sample_weight, len(predicted))
        return float(1 - ratio(w @ (y - predicted) ** 2, w @ (y - np.average(y, weights=w)) ** 2))


class Transformer(Estimator):
    role = "transformer"
    needs_y = False

    def fit(self, X: Any, y: Any = None) -> Self:
        raise NotImplementedError

    def transform(self, X: Any) -> Floats:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        return self.fit(X, y).transform(X)


def clone(thing: Any, rng: np.random.Generator | None = None) -> Any:
    """An unfitted copy with the same parameters; with `rng`, every `random_state` is redrawn."""
    if type(thing) in (list, tuple):
        return type(thing)(clone(item, rng) for item in thing)
    if not _is_estimator(thing):
        return thing
    params = {name: clone(value, rng) for name, value in thing.get_params(deep=False).items()}
    if rng is not None and "random_state" in params:
        params["random_state"] = int(rng.integers(2**31))
    return type(thing)(**params)


def takes_groups(estimator: Any) -> bool:
    return "groups" in signature(estimator.fit).parameters


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: Any) -> Any:
    """Fit, and pass the groups on if the estimator has a use for them."""
    if groups is not None and takes_groups(estimator):
        return estimator.fit(X, y, groups=groups)
    return estimator.fit(X, y)


def _is_estimator(thing: Any) -> bool:
    return hasattr(thing, "get_params") and not isinstance(thing, type)
