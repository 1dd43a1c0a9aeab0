"""What all estimators share, including everything that scikit-learn's tools ask of them.

An estimator's parameters are the arguments of its `__init__`, which only stores them. What `fit`
learns goes into attributes that end in an underscore.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, wraps
from inspect import Parameter, signature
from typing import Any, ClassVar, Protocol, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import (
    check_numbers,
    check_table,
    check_weights,
    column_names,
    match_names,
    repeated,
)
from minirisk.engine.arrays import Array, Floats, ratio
from minirisk.metrics import accuracy_score

Thing = TypeVar("Thing")
Method = TypeVar("Method", bound=Callable[..., Any])


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


class Model(Protocol):
    """Any estimator in scikit-learn's style, of this library or of another."""

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...


class Resampler(Protocol):
    """Any sampler in imbalanced-learn's style."""

    def fit_resample(self, *args: Any, **kwargs: Any) -> Any: ...


def all_or_nothing(fit: Method) -> Method:
    """If the fit fails, put the estimator and its parts back as they were."""

    @wraps(fit)
    def guarded(self: "Estimator", *args: Any, **kwargs: Any) -> Any:
        before = [(part, dict(vars(part))) for part in self._changed_by_fit()]
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            for part, attributes in before:
                vars(part).clear()
                vars(part).update(attributes)
            raise

    return cast(Method, guarded)


def _read_defaults(kind: type) -> dict[str, Any]:
    """The arguments of a class's `__init__`. If it passes on `**options`, its parents' too."""
    defaults: dict[str, Any] = {}
    for ancestor in kind.__mro__[:-1]:
        if "__init__" not in vars(ancestor):
            continue
        _, *arguments = signature(vars(ancestor)["__init__"]).parameters.values()
        for argument in arguments:
            if argument.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
                defaults.setdefault(argument.name, argument.default)
        if all(argument.kind != Parameter.VAR_KEYWORD for argument in arguments):
            break
    return defaults


parameter_defaults: Callable[[type], dict[str, Any]] = cache(_read_defaults)


@dataclass(eq=False, repr=False)
class Estimator:
    role: ClassVar[str | None] = None
    allows_nan: ClassVar[bool] = False
    allows_text: ClassVar[bool] = False
    needs_y: ClassVar[bool] = True
    multi_class: ClassVar[bool] = True

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name; if `deep`, also those of inner estimators, as `part__name`."""
        params = {name: getattr(self, name) for name in parameter_defaults(type(self))}
        if deep:
            for name, part in self._parts().items():
                params[name] = part
                inner = part.get_params() if is_estimator(part) else {}
                params |= {f"{name}__{key}": value for key, value in inner.items()}
        return params

    def set_params(self, **params: object) -> Self:
        for key, value in sorted(params.items()):  # a part is replaced before it is adjusted
            name, _, inner = key.partition("__")
            if inner and is_estimator(self._parts().get(name)):
                self._parts()[name].set_params(**{inner: value})
            elif key in self.get_params():
                self._set_param(name, value)
            else:
                raise ValueError(f"{type(self).__name__} has no parameter {key!r}")
        return self

    def _parts(self) -> dict[str, Any]:
        params = self.get_params(deep=False)
        return {name: value for name, value in params.items() if is_estimator(value)}

    def _set_param(self, name: str, value: object) -> None:
        setattr(self, name, value)

    def _changed_by_fit(self) -> list[object]:
        return [self]

    def __repr__(self) -> str:
        changed = []
        for name, default in parameter_defaults(type(self)).items():
            shown = repr(getattr(self, name))
            if shown != repr(default):
                changed.append(f"{name}={shown}")
        return f"{type(self).__name__}({', '.join(changed)})"

    def _remember_columns(self, n_columns: int, names: list[str] | None) -> None:
        self.n_features_in_ = n_columns
        if names is None:
            vars(self).pop("feature_names_in_", None)
        elif repeated(names):
            raise ValueError(f"X has more than one column named {repeated(names)}")
        else:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _names(self) -> list[str] | None:
        """The names of the training table's columns, if it had any."""
        names = vars(self).get("feature_names_in_")
        return None if names is None else names.tolist()

    def _check_fit_table(self, X: ArrayLike) -> Floats:
        """Check the training table, and remember its columns."""
        table = check_table(X, self.allows_nan)
        self._remember_columns(table.shape[1], column_names(X))
        return table

    def _check_table(self, X: ArrayLike) -> Floats:
        """Check a later table against the training one. Named columns may come in any order."""
        self._check_fitted()
        table = check_table(X, self.allows_nan)
        order = match_names(column_names(X), self._names(), "X's columns differ from fit's")
        if order is not None:
            table = table[:, order]
        self._check_width(table.shape[1])
        return table

    def _check_width(self, n_columns: int) -> None:
        if n_columns != self.n_features_in_:
            raise ValueError(
                f"X has {n_columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )

    def _check_fitted(self) -> None:
        if "n_features_in_" not in vars(self):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def __sklearn_tags__(self) -> object:
        from sklearn import utils  # only scikit-learn calls this method

        tags = utils.Tags(self.role, utils.TargetTags(required=self.needs_y))
        tags.input_tags.allow_nan = self.allows_nan
        tags.input_tags.string = self.allows_text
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

    def predict_proba(self, X: ArrayLike) -> Floats:
        """One row per row of X, with the probability of each of `classes_`."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Array:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy."""
        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)


class Regressor(Estimator):
    role = "regressor"

    def predict(self, X: ArrayLike) -> Floats:
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² = 1 - Σw(y - prediction)² / Σw(y - mean)²."""
        predicted = self.predict(X)
        actual = check_numbers(y, len(predicted))
        weights = check_weights(sample_weight, len(predicted))
        unexplained = weights @ (actual - predicted) ** 2
        total = weights @ (actual - np.average(actual, weights=weights)) ** 2
        return float(1 - ratio(unexplained, total))


class Transformer(Estimator):
    role = "transformer"
    needs_y = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        raise NotImplementedError

    def transform(self, X: ArrayLike) -> Floats:
        raise NotImplementedError

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        return self.fit(X, y).transform(X)

    def get_feature_names_out(self, input_features: list[str] | None = None) -> Array:
        """The names of the columns that `transform` returns."""
        self._check_fitted()
        names = self._names() if input_features is None else list(input_features)
        numbered = [f"x{i}" for i in range(self.n_features_in_)]
        return np.array(self._names_out(names or numbered), dtype=object)

    def _names_out(self, names: list[str]) -> list[str]:
        return names


def clone(thing: Thing, rng: np.random.Generator | None = None) -> Thing:
    """An unfitted copy with the same parameters; with `rng`, every `random_state` is redrawn."""
    original: Any = thing
    if type(original) in (list, tuple):
        return type(original)(clone(item, rng) for item in original)
    if isinstance(original, np.random.Generator | np.random.RandomState):
        return deepcopy(thing)  # so that fitting the copy does not use up the original's numbers
    if not is_estimator(original):
        return thing
    params = {name: clone(value, rng) for name, value in original.get_params(deep=False).items()}
    if rng is not None and "random_state" in params:
        params["random_state"] = int(rng.integers(2**31))
    return type(original)(**params)


def takes_groups(estimator: Model) -> bool:
    return "groups" in signature(estimator.fit).parameters


def is_estimator(thing: object) -> bool:
    return hasattr(thing, "get_params") and not isinstance(thing, type)
