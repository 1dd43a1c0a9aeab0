"""Chain transformers, samplers and a final estimator, so that all are fitted on the same rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from minirisk.arrays import Array
from minirisk.base import Estimator, fit_with_groups, takes_groups


def _last_steps(method: str) -> Any:
    """A method that the pipeline has only if its last step has it."""

    def bind(pipeline: "Pipeline") -> Callable[..., Any]:
        last_method = getattr(pipeline[-1], method)

        def call(X: Any, *args: Any, **kwargs: Any) -> Any:
            return last_method(pipeline._transformed(X), *args, **kwargs)

        call.__name__ = method
        return call

    return property(bind)


@dataclass(eq=False, repr=False)
class Pipeline(Estimator):
    """`steps` is a list of (name, estimator) pairs, which `pipeline[name]` or `pipeline[i]` gives.

    Samplers run at `fit` and at no other time.
    """

    steps: list[tuple[str, Any]]

    allows_nan: ClassVar[bool] = True  # the steps take it or refuse it

    predict = _last_steps("predict")
    predict_proba = _last_steps("predict_proba")
    decision_function = _last_steps("decision_function")
    transform = _last_steps("transform")

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """`groups` go to the last step, if it takes them."""
        self._check_steps()
        X = self._check_fit_table(X)
        for name, step in self.steps[:-1]:
            if not hasattr(step, "fit_resample"):
                X = step.fit(X, y).transform(X)
            elif groups is not None and takes_groups(self[-1]):
                raise ValueError(f"step {name!r} makes rows with no group; pass it as `sampler=`")
            else:
                X, y = step.fit_resample(X, y)
        fit_with_groups(self[-1], X, y, groups)
        self.is_fitted_ = True
        return self

    def score(self, X: Any, y: Any) -> float:
        return self[-1].score(self._transformed(X), y)

    def _transformed(self, X: Any) -> Array:
        X = self._check_table(X)
        for _, step in self.steps[:-1]:
            X = X if hasattr(step, "fit_resample") else step.transform(X)
        return X

    def _check_steps(self) -> None:
        if not self._parts():
            raise ValueError("steps must be a list of (name, estimator) pairs")
        if len(self.named_steps) < len(self.steps):
            raise ValueError("two steps have the same name")
        for name, step in self.steps[:-1]:
            if not hasattr(step, "transform") and not hasattr(step, "fit_resample"):
                raise ValueError(f"step {name!r} is not last, so it must transform or resample")

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def classes_(self) -> Array:
        return self[-1].classes_

    def __getitem__(self, key: int | str) -> Any:
        return self.named_steps[key] if isinstance(key, str) else self.steps[key][1]

    def _parts(self) -> dict[str, Any]:
        steps = self.steps if isinstance(self.steps, list | tuple) else []
        return dict(steps) if all(isinstance(s, tuple) and len(s) == 2 for s in steps) else {}

    def _set_param(self, name: str, value: Any) -> None:
        if name != "steps":
            value = [(n, value if n == name else step) for n, step in self.steps]
        self.steps = value

    def __sklearn_tags__(self) -> Any:
        tags = self[-1].__sklearn_tags__()
        tags.input_tags.allow_nan = self[0].__sklearn_tags__().input_tags.allow_nan
        return tags
