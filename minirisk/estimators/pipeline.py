"""Chain transformers, samplers and a final estimator, so that all are fitted on the same rows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from minirisk.checks import column_names, match_names
from minirisk.engine.arrays import Array
from minirisk.estimators.base import (
    Estimator,
    Model,
    Resampler,
    all_or_nothing,
    is_estimator,
    takes_groups,
)
from minirisk.estimators.frames import as_table, take_columns, with_names
from minirisk.estimators.together import Plan, fitting, planned

Step = Model | Resampler | Literal["passthrough"] | None


def _from_last_step(method: str) -> Any:
    """A method that the pipeline has only if its last step has it."""

    def bind(pipeline: "Pipeline") -> Callable[..., Any]:
        last = pipeline[-1]
        only_transforms = _is_skipped(last) or hasattr(last, "fit_resample")
        if method == "transform" and only_transforms:
            return pipeline._transformed
        last_method = getattr(last, method)

        def call(X: ArrayLike, *args: Any, **kwargs: Any) -> Any:
            return last_method(pipeline._transformed(X), *args, **kwargs)

        call.__name__ = method
        return call

    return property(bind)


@dataclass(eq=False, repr=False)
class Pipeline(Estimator):
    """Fits its steps in turn, each on what the one before it returned.

    steps: a list of (name, step) pairs. Samplers run in `fit` and at no other time. A step that is
        "passthrough" or None is skipped.

    `pipeline[name]` and `pipeline[i]` give a step, and `pipeline[:-1]` gives a shorter pipeline.
    """

    steps: list[tuple[str, Step]]

    allows_nan: ClassVar[bool] = True  # the steps take it or refuse it

    predict = _from_last_step("predict")
    predict_proba = _from_last_step("predict_proba")
    decision_function = _from_last_step("decision_function")
    transform = _from_last_step("transform")

    @planned
    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Plan[None]:
        """`groups` go to the last step, if it takes them."""
        X, y = self._fit_all_but_last(X, y, groups)
        if not _is_skipped(self[-1]):
            yield from fitting(self[-1], X, y, groups)

    @property
    def fit_transform(self) -> Callable[..., Any]:
        """Like `transform`, this exists only if the last step can transform."""
        if not hasattr(self, "transform"):
            raise AttributeError("the last step cannot transform")
        return self._fit_transform

    @all_or_nothing
    def _fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        X, y = self._fit_all_but_last(X, y, None)
        return _fit_step(self[-1], X, y)[0]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return self[-1].score(self._transformed(X), y)

    def _fit_all_but_last(self, X: Any, y: Any, groups: ArrayLike | None) -> tuple[Any, Any]:
        self._check_steps()
        X = as_table(X)
        self._remember_columns(X.shape[1], column_names(X))
        for name, step in self.steps[:-1]:
            if hasattr(step, "fit_resample") and groups is not None and takes_groups(self[-1]):
                raise ValueError(f"step {name!r} makes rows with no group; pass it as `sampler=`")
            X, y = _fit_step(step, X, y)
        return X, y

    def _transformed(self, X: Any) -> Any:
        self._check_fitted()
        X = as_table(X)
        order = match_names(column_names(X), self._names(), "X's columns differ from fit's")
        if order is not None:
            X = take_columns(X, order)
        self._check_width(X.shape[1])
        for position in range(len(self) - 1):
            step = self[position]
            if not _is_skipped(step) and not hasattr(step, "fit_resample"):
                X = step.transform(X)
        return X

    def _check_steps(self) -> None:
        if not self._parts():
            raise ValueError("steps must be a list of (name, estimator) pairs")
        if len(self.named_steps) < len(self.steps):
            raise ValueError("two steps have the same name")
        for name, step in self.steps[:-1]:
            can_change_rows = hasattr(step, "transform") or hasattr(step, "fit_resample")
            if not can_change_rows and not _is_skipped(step):
                raise ValueError(f"step {name!r} is not last, so it must transform or resample")

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def classes_(self) -> Array:
        return self[-1].classes_

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, str):
            return self.named_steps[key]
        if not isinstance(key, slice):
            return self.steps[key][1]
        if key.step not in (None, 1):
            raise ValueError("a slice of a pipeline cannot skip steps")
        part = Pipeline(self.steps[key])
        # The part shares these steps, so it is fitted if they are. It takes their columns.
        starts_at_first = key.indices(len(self))[0] == 0
        sources = [self] if starts_at_first else [step for _, step in part.steps]
        fitted = [source for source in sources if hasattr(source, "n_features_in_")]
        for name in ("n_features_in_", "feature_names_in_"):
            if fitted and hasattr(fitted[0], name):
                setattr(part, name, getattr(fitted[0], name))
        return part

    def _parts(self) -> dict[str, Any]:
        steps = self.steps if isinstance(self.steps, list | tuple) else []
        are_pairs = all(isinstance(step, tuple) and len(step) == 2 for step in steps)
        return dict(steps) if are_pairs else {}

    def _set_param(self, name: str, value: Any) -> None:
        if name == "steps":
            self.steps = value
        else:
            self.steps = [(own, value if own == name else step) for own, step in self.steps]

    def _changed_by_fit(self) -> list[object]:
        return [self, *filter(is_estimator, self.get_params().values())]

    def __sklearn_tags__(self) -> object:
        steps = [step for step in self._parts().values() if hasattr(step, "__sklearn_tags__")]
        if not steps:
            return super().__sklearn_tags__()
        tags = steps[-1].__sklearn_tags__()
        tags.input_tags.allow_nan = steps[0].__sklearn_tags__().input_tags.allow_nan
        return tags


def _is_skipped(step: object) -> bool:
    return step is None or step == "passthrough"


def _fit_step(step: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """Fit one step. Returns the table, with its column names if they are known, and the labels."""
    if _is_skipped(step):
        return X, y
    if hasattr(step, "fit_resample"):
        return step.fit_resample(X, y)
    # A step such as a target encoder keeps a row's own label out of it only in `fit_transform`.
    has_shortcut = hasattr(step, "fit_transform")
    table = step.fit_transform(X, y) if has_shortcut else step.fit(X, y).transform(X)
    names = column_names(X)
    if names and type(table) is np.ndarray:
        with suppress(AttributeError):  # not every library's steps name their columns
            table = with_names(table, step.get_feature_names_out(names).tolist())
    return table, y
